package io.weft.bench;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.core.io.InputStatus;

/**
 * The time from a commit in PostgreSQL until a cached lookup returns it. The probes ask for a row
 * of the oldest transaction that has not shown yet.
 */
final class PostgresFollow extends PostgresLog {
  private static final long PROBE_PAUSE_NANOS = 100_000;

  PostgresFollow(Settings settings) {
    super(settings);
  }

  @Override
  public String title() {
    return "From PostgreSQL's commit to a full cache: " + PacedCommits.describe(settings);
  }

  @Override
  public List<Contender> contenders() {
    return List.of(new Contender("weft", Contender.WEFT, arena -> trial(arena, weft())));
  }

  @Override
  Trial trial(Arena arena, Map<String, String> options) {
    PacedCommits commits = new PacedCommits(server(), settings);
    LoggedTable table = commits.table;
    options.put("weft.cache", "full");
    options.put("weft.follow-log", "true");
    table.declare(arena, options);

    // Batch 0 never changes: its answer shows that the cache is loaded.
    AtomicInteger awaited = new AtomicInteger();
    arena.source(
        "probes",
        table.fields(),
        (subtask, parallelism) ->
            out -> {
              LockSupport.parkNanos(PROBE_PAUSE_NANOS);
              out.accept(table.head(Math.min(awaited.get(), commits.count), 0));
              return InputStatus.MORE_AVAILABLE;
            });
    Watch answers = Watch.changes(table.fields());
    arena.sink(
        "answers",
        table.fields(),
        () ->
            row -> {
              int batch = LoggedTable.batchOf(row);
              if ((batch == 0 || LoggedTable.versionOf(row) > 0)
                  && awaited.compareAndSet(batch, batch + 1)) {
                commits.see(row);
                answers.accept(row);
              }
            });
    answers.expect(Checksum.of(table.fields(), 1, batch -> table.head(batch, 0)));
    Checksum fresh = Checksum.of(table.fields(), commits.count, i -> table.head(i + 1, 1));
    server().serve(arena);
    return new Trial(
        "INSERT INTO answers SELECT r.* FROM probes AS l JOIN %s FOR SYSTEM_TIME AS OF l.proc AS r ON %s"
            .formatted(LoggedTable.NAME, Field.equal(settings.keys.fields())),
        Plan.with("LookupJoin"),
        fresh,
        answers::tally,
        job -> {
          answers.await(job);
          return commits.run(arena, job, answers, fresh);
        });
  }

  @Override
  public List<Figure> figures() {
    return List.of(PacedCommits.MEDIAN, PacedCommits.TAIL);
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.under(PacedCommits.TAIL, 1e9));
  }
}
