package io.weft.changelog;

import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * One of a log's slices, as Flink checkpoints it.
 *
 * @param phase counts the times that slices have ended and others taken over
 * @param count how many slices the phase has
 */
record Slice<P>(int phase, int index, int count, boolean ended, P position) implements SourceSplit {
  /** All slices share it, since a reader has one watermark for all of them. */
  static final String ID = "snapshot";

  static <P> List<Slice<P>> of(int phase, List<P> positions) {
    return IntStream.range(0, positions.size())
        .mapToObj(i -> new Slice<>(phase, i, positions.size(), false, positions.get(i)))
        .toList();
  }

  static <P> List<P> positionsOf(Collection<Slice<P>> slices) {
    return slices.stream().map(Slice::position).toList();
  }

  @Override
  public String splitId() {
    return ID;
  }
}
