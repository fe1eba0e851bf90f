package io.weft.bench;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Weft alone, with its default settings, on a table far larger than the heap. */
final class LargeLookup extends LookupWorkload {
  private static final int ROWS = 100_000_000;
  private static final long HEAP = 1L << 30;

  LargeLookup(Settings settings) {
    super(settings, 1, LakeTable.Layout.BULK);
    // Other keys would have to be sorted, and Zipf probes need a rank for every row.
    if (settings.keys != KeyType.DENSE || settings.probes != Probes.Distribution.UNIFORM) {
      throw new IllegalArgumentException(
          "Cannot run large with %s keys and %s probes. Leave out --keys and --probes."
              .formatted(settings.keys, settings.probes));
    }
  }

  static void defaults(Settings settings) {
    settings.rows = ROWS;
    settings.keys = KeyType.DENSE;
    settings.columns = 2;
    settings.probesPerRow = 1;
    settings.maxProbes = 5_000_000;
    settings.warmups = 0;
    settings.runs = 1;
  }

  @Override
  String subject() {
    return "Large lookup";
  }

  @Override
  public List<Contender> contenders() {
    return List.of(new Contender("weft", Contender.WEFT, this::weft));
  }

  /** It runs Weft's defaults only. */
  @Override
  public Set<Api> apis() {
    return Set.of(Api.SQL);
  }

  @Override
  public boolean hasCacheModes() {
    return false;
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.rate("lookups", lookups), Figure.RESIDENT, Figure.MAPPED);
  }

  /** A wrong answer has ended the command before this. */
  @Override
  public List<Target> targets() {
    long heap = Runtime.getRuntime().maxMemory();
    return List.of(results ->
        String.format(
            Locale.ROOT,
            "%,d rows in a heap of %,d MiB; target %,d rows in %,d MiB: %s",
            dimension.rows(),
            heap >> 20,
            ROWS,
            HEAP >> 20,
            !results.isEmpty() && dimension.rows() >= ROWS && heap <= HEAP
                ? "met"
                : "not tried. Use the default --rows and WEFT_JAVA_OPTS=-Xmx1g"));
  }
}
