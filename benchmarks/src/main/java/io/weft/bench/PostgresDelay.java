package io.weft.bench;

import java.util.List;
import java.util.Map;

/** The time from a commit in PostgreSQL until a streaming query has emitted its changes. */
final class PostgresDelay extends PostgresLog {
  PostgresDelay(Settings settings) {
    super(settings);
  }

  @Override
  public String title() {
    return "From PostgreSQL's commit to the changelog: " + PacedCommits.describe(settings);
  }

  @Override
  Trial trial(Arena arena, Map<String, String> options) {
    PacedCommits commits = new PacedCommits(server(), settings);
    LoggedTable table = commits.table;
    table.declare(arena, options);
    Watch changes = Watch.changes(table.fields());
    arena.sink(
        "changes",
        table.fields(),
        () ->
            row -> {
              if (LoggedTable.versionOf(row) > 0) {
                commits.see(row);
              }
              changes.accept(row);
            });
    changes.expect(table.snapshot());
    Checksum paced = table.changes(1, 1 + commits.count);
    server().serve(arena);
    return new Trial(
        QUERY,
        Plan.with(),
        paced,
        changes::tally,
        job -> {
          catchUp(job, table, changes);
          return commits.run(arena, job, changes, paced);
        });
  }

  @Override
  public List<Figure> figures() {
    return List.of(PacedCommits.MEDIAN, PacedCommits.TAIL);
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.under(PacedCommits.TAIL, 200e6), Target.ratio(PacedCommits.TAIL, CDC));
  }
}
