package io.weft.bench;

import java.util.List;

/** Two bursty streams into a Paimon table that adds up the columns of the second. */
final class SummedStreams extends WideWorkload {
  SummedStreams(Settings settings) {
    super(settings, Arrival.BURSTY, Streams.withSums(settings, Arrival.BURSTY));
  }

  @Override
  List<Contender> joins() {
    return List.of();
  }

  @Override
  public List<Target> targets() {
    return List.of(
        Target.lower(Figure.CPU, PARTIAL_UPDATE, 2), Target.ratio(Figure.WALL, PARTIAL_UPDATE));
  }
}
