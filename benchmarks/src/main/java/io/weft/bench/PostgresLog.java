package io.weft.bench;

import io.weft.cli.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A workload that reads a {@link LoggedTable} as a stream, with Weft and with Flink CDC. */
abstract class PostgresLog extends PostgresWorkload {
  static final String CDC = "Flink CDC";
  static final String QUERY = "INSERT INTO changes SELECT * FROM " + LoggedTable.NAME;

  PostgresLog(Settings settings) {
    super(settings);
    settings.server = new HashMap<>(settings.server);
    settings.server.put("wal_level", "logical");
  }

  /** A run with the connector that these options name. */
  abstract Trial trial(Arena arena, Map<String, String> options);

  @Override
  void prepare() {}

  @Override
  public List<Contender> contenders() {
    return List.of(
        new Contender("weft", Contender.WEFT, arena -> trial(arena, weft())),
        new Contender("cdc", CDC, arena -> trial(arena, cdc(false))),
        new Contender("cdc-incremental", CDC, arena -> trial(arena, cdc(true))));
  }

  Map<String, String> weft() {
    return Postgres.options(WEFT, url(), LoggedTable.NAME);
  }

  private Map<String, String> cdc(boolean incremental) {
    Map<String, String> options = Postgres.options("postgres-cdc", url(), LoggedTable.NAME);
    options.remove("url");
    options.put("hostname", "127.0.0.1");
    options.put("port", String.valueOf(server().port()));
    options.put("database-name", "postgres");
    options.put("schema-name", "public");
    options.put("slot.name", "cdc");
    options.put("decoding.plugin.name", "pgoutput");
    options.put("scan.incremental.snapshot.enabled", String.valueOf(incremental));
    options.put("debezium.publication.name", "weft");
    options.put("debezium.poll.interval.ms", incremental ? "1" : "5");
    options.put("debezium.max.batch.size", incremental ? "1024" : "8192");
    options.put("debezium.max.queue.size", incremental ? "4096" : "32768");
    return options;
  }

  /** Waits until a job has emitted the snapshot and transaction 0, and so follows the log. */
  static void catchUp(Job job, LoggedTable table, Watch changes) {
    changes.await(job);
    changes.expect(table.changes(0, 1));
    table.commit(0, 1, true, transaction -> {});
    changes.await(job);
  }
}
