package io.weft.bench;

import io.weft.cli.Job;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * How fast a reader gets through a backlog of updates. They are committed while it is stopped, so
 * the writer neither limits it nor takes a core.
 */
final class PostgresBacklog extends PostgresLog {
  private static final int BATCH_ROWS = 100;
  private static final Figure PER_UPDATE =
      Figure.perRow("per update", sample -> 2 * sample.steadySeconds());

  private final int batches;
  private final int transactions;

  PostgresBacklog(Settings settings) {
    super(settings);
    batches = Math.max(1, settings.rows / BATCH_ROWS);
    transactions = Math.multiplyExact(batches, settings.commits);
  }

  private long updates() {
    return (long) transactions * BATCH_ROWS;
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "PostgreSQL's changes: %,d updates of %,d rows, %d in a transaction",
        updates(),
        batches * BATCH_ROWS,
        BATCH_ROWS);
  }

  @Override
  Trial trial(Arena arena, Map<String, String> options) {
    LoggedTable table = new LoggedTable(server(), settings, batches, BATCH_ROWS);
    table.declare(arena, options);
    Watch changes = Watch.changes(table.fields());
    arena.sink("changes", table.fields(), () -> changes);
    changes.expect(table.snapshot());
    Job first = arena.session().start(QUERY);
    catchUp(first, table, changes);
    // As it stops, Flink CDC's plain source saves only the position of its previous checkpoint.
    first.save(arena.directory().resolve("earlier"));
    arena.suspend(first);

    table.commit(1, 1 + transactions);
    server().execute("CHECKPOINT");
    Checksum backlog = table.changes(1, 1 + transactions);
    changes.expect(backlog);
    server().serve(arena);
    return new Trial(QUERY, Plan.with(), backlog, changes::tally, changes::conclude);
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.SERVER_CPU, Figure.rate("updates", updates()), PER_UPDATE);
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.lower(PER_UPDATE, CDC, 3), Target.ratio(Figure.CPU, CDC));
  }
}
