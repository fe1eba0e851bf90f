package io.weft.bench;

import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A workload with a PostgreSQL server of its own. */
abstract class PostgresWorkload implements Workload {
  static final String WEFT = "weft-postgres";
  static final String JDBC = "the JDBC connector";

  final Settings settings;

  private @Nullable Postgres server;

  PostgresWorkload(Settings settings) {
    this.settings = settings;
  }

  /** Makes the inputs and the expected answers, once the server runs. */
  abstract void prepare();

  @Override
  public final void prepare(Arena arena) {
    server = new Postgres(arena, settings);
    prepare();
  }

  Postgres server() {
    return Objects.requireNonNull(server);
  }

  String url() {
    return Postgres.url(server().port());
  }

  /** Weft's sink with its defaults. It creates the table. */
  Map<String, String> weftSink(String table) {
    Map<String, String> options = Postgres.options(WEFT, url(), table);
    options.put("weft.create-table", "true");
    return options;
  }

  /** The JDBC sink with large batches, which the driver turns into statements of many rows. */
  Map<String, String> jdbcSink(String table) {
    Map<String, String> options =
        Postgres.options("jdbc", url() + "?reWriteBatchedInserts=true", table);
    options.put("sink.buffer-flush.max-rows", "10000");
    return options;
  }

  @Override
  public void close() throws IOException {
    if (server != null) {
      server.close();
    }
  }
}
