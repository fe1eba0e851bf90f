package io.weft.bench;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.DoubleFunction;

/** Something to hold Weft's result against. */
@FunctionalInterface
interface Target {
  /** One line for the report: what was measured, and whether that meets the target. */
  String verdict(List<Result> results);

  /** The same for one of Weft's contenders, instead of the best. */
  default Target of(String contender) {
    return results ->
        contender
            + ": "
            + verdict(
                results.stream()
                    .filter(r -> !r.isOn(Contender.WEFT) || r.contender().name().equals(contender))
                    .toList());
  }

  /** Weft's figure is at least {@code times} lower than that of the peer's best setting. */
  static Target lower(Figure figure, String peer, double times) {
    return compare(
        figure,
        peer,
        ratio ->
            String.format(
                Locale.ROOT, "%.2fx; target %.1fx: %s", ratio, times, met(ratio >= times)));
  }

  /** The same comparison, with nothing to reach. */
  static Target ratio(Figure figure, String peer) {
    return compare(figure, peer, ratio -> String.format(Locale.ROOT, "%.2fx", ratio));
  }

  /** Weft's figure is at most {@code times} that of the peer's best setting. */
  static Target atMost(Figure figure, String peer, double times) {
    return compare(
        figure,
        peer,
        ratio ->
            String.format(
                Locale.ROOT,
                "%.2fx as much; target at most %.1fx: %s",
                1 / ratio,
                times,
                met(1 / ratio <= times)));
  }

  static Target under(Figure figure, double limit) {
    return results ->
        Duel.best(figure, result -> result.isOn(Contender.WEFT), results)
            .map(weft -> figure.of(weft, results))
            .map(value ->
                "%s: %s; target under %s: %s"
                    .formatted(
                        figure.name(), figure.text(value), figure.text(limit), met(value < limit)))
            .orElse(figure.name() + ": not measured");
  }

  private static Target compare(Figure figure, String peer, DoubleFunction<String> judge) {
    return results -> {
      String subject = "%s, against %s".formatted(figure.name(), peer);
      Optional<Duel> duel = Duel.of(figure, result -> result.isOn(Contender.WEFT), peer, results);
      if (duel.isEmpty()) {
        return subject + ": not measured";
      }
      double ratio = duel.get().ratio();
      if (Double.isNaN(ratio)) {
        return subject + ": lost in the floor's noise; use more rows";
      }
      return "%s (%s): %s"
          .formatted(subject, duel.get().rival().contender().name(), judge.apply(ratio));
    };
  }

  private static String met(boolean met) {
    return met ? "met" : "MISSED";
  }
}
