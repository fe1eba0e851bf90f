package io.weft.postgres.hologres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import io.weft.postgres.Relay;
import io.weft.postgres.Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * PostgreSQL in Hologres's place: it has the few functions and views that the dialect asks for, and
 * after each test, all that was sent to it must keep to {@link FixedPlan}.
 */
public final class StandIn implements AfterTestExecutionCallback, AfterEachCallback {
  private static final int START_UP = 3 << 16;
  private static final String[] STUBS = {
    "CREATE TABLE hg_properties (name regclass, key text, value text)",
    """
    CREATE PROCEDURE set_table_property(name text, key text, value text) LANGUAGE sql
    AS 'INSERT INTO hg_properties VALUES ($1::regclass, $2, $3)'
    """,
    "CREATE VIEW pg_database AS SELECT current_database() datname, 'C'::text datcollate",
    "CREATE SCHEMA IF NOT EXISTS hologres",
    // A table has shards if a test has given it the column that Hologres hides in each.
    """
    CREATE OR REPLACE VIEW hologres.hg_table_properties AS
    SELECT table_schema::text table_namespace, table_name::text,
      'table_group'::text property_key, 'five'::text property_value
    FROM information_schema.columns WHERE column_name = 'hg_shard_id'
    """,
    """
    CREATE OR REPLACE VIEW hologres.hg_table_group_properties AS
    SELECT 'five'::text tablegroup_name, 'shard_count'::text property_key, '5'::text property_value
    """
  };

  private final Database db;
  private Relay relay;
  private List<ByteArrayOutputStream> sent;

  public StandIn(Database db) {
    this.db = db;
  }

  /** The hop that all of Weft's connections take. */
  public Relay relay() {
    if (relay == null) {
      try {
        relay = new Relay(db.port());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      sent = relay.record();
      db.execute(STUBS);
      release("3.2.1");
    }
    return relay;
  }

  /** Has the server call itself this release from now on. */
  public void release(String version) {
    relay();
    db.execute(
        "CREATE OR REPLACE FUNCTION hg_version() RETURNS text LANGUAGE sql AS $$SELECT 'Hologres "
            + version
            + " (tag: stub)'$$");
  }

  public Server server() {
    return new Server(
        "jdbc:postgresql://127.0.0.1:" + relay().port() + "/postgres",
        Map.of("user", "postgres", "currentSchema", searchPath(), "ApplicationName", db.schema()),
        new Hologres());
  }

  /** The options of a DDL for this table. */
  public String options(String table) {
    return """
    'connector' = 'weft-hologres', 'endpoint' = '127.0.0.1:%d', 'dbname' = 'postgres', 'tablename' = '%s',
    'username' = 'postgres', 'properties.currentSchema' = '%s', 'properties.ApplicationName' = '%s'
    """
        .formatted(relay().port(), table, searchPath(), db.schema());
  }

  /** With the catalog last, so that a stub can hide one of its tables. */
  private String searchPath() {
    return db.schema() + ",pg_catalog";
  }

  /** The text of every statement so far. */
  public List<String> statements() {
    return sent.stream().flatMap(bytes -> statementsIn(bytes).stream()).toList();
  }

  /** Reads the protocol's Parse and Query messages. */
  private static List<String> statementsIn(ByteArrayOutputStream connection) {
    ByteBuffer in = ByteBuffer.wrap(connection.toByteArray());
    // Messages have no type up to the start-up one.
    for (boolean started = false; !started && in.hasRemaining(); ) {
      started =
          in.getInt(in.position() + Integer.BYTES) >= START_UP && in.getInt(in.position()) > 16;
      in.position(in.position() + in.getInt(in.position()));
    }
    List<String> statements = new ArrayList<>();
    while (in.remaining() > Integer.BYTES && in.getInt(in.position() + 1) < in.remaining()) {
      byte type = in.get();
      byte[] body = new byte[in.getInt() - Integer.BYTES];
      in.get(body);
      if (type == 'P' || type == 'Q') {
        statements.add(new String(body, UTF_8).split("\0", -1)[type == 'P' ? 1 : 0].strip());
      }
    }
    return statements;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (relay != null) {
      relay.close();
    }
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    if (relay != null) {
      FixedPlan plan = new FixedPlan(db);
      for (ByteArrayOutputStream connection : sent) {
        assertThat(plan.faultsOf(statementsIn(connection))).isEmpty();
      }
    }
  }
}
