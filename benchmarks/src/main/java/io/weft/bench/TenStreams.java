package io.weft.bench;

import java.util.List;

/** Ten scattered streams into a Paimon table of 200 columns. */
final class TenStreams extends WideWorkload {
  /** Each stream's value columns. With their versions and a key of one column they make 200. */
  static final List<Integer> COLUMNS = List.of(2, 2, 2, 26, 26, 26, 26, 26, 26, 27);

  private static final String MULTI_JOIN = "the multi-join";

  TenStreams(Settings settings) {
    super(settings, Arrival.SCATTERED, new Streams(settings, Arrival.SCATTERED, COLUMNS));
  }

  @Override
  List<Contender> joins() {
    return List.of(new Contender("multi-join", MULTI_JOIN, this::multiJoin));
  }

  private Trial multiJoin(Arena arena) {
    arena.useRocksDb();
    arena.session().set("table.optimizer.multi-join.enabled", "true");
    // Rows are joined by the table's key, so a key's changes are in order already.
    arena.session().set("table.exec.sink.upsert-materialize", "NONE");
    return join(arena, Plan.with("Deduplicate", "MultiJoin"));
  }

  @Override
  public List<Target> targets() {
    return List.of(
        Target.ratio(Figure.WALL, PARTIAL_UPDATE),
        Target.ratio(Figure.CPU, PARTIAL_UPDATE),
        Target.ratio(Figure.WALL, MULTI_JOIN),
        Target.ratio(Figure.CPU, MULTI_JOIN));
  }
}
