package io.weft.cluster;

import io.weft.postgres.Link;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.RunnableWithException;

/**
 * Tables in PostgreSQL. Triggers on the wide table share advisory locks, so the test can hold up a
 * statement or a commit by taking one.
 */
final class PostgresStore implements Store {
  private static final int FLUSH_LOCK = 1;
  private static final int COMMIT_LOCK = 2;
  private static final int SLOW_LOCK = 3;

  private final OwnPostgres postgres;
  private Link locking;

  PostgresStore(OwnPostgres postgres) throws SQLException {
    this.postgres = postgres;
    postgres.run(
        """
        CREATE TABLE customers (id int PRIMARY KEY, city text, credit int, note text);
        CREATE TABLE accounts (LIKE customers INCLUDING ALL);
        CREATE TABLE wide (id int PRIMARY KEY, customer int, amount int, ver int, paid int, paid_ver int,
          _weft_ver int, _weft_paid_ver int);
        ALTER TABLE wide REPLICA IDENTITY FULL;
        CREATE PUBLICATION customers FOR TABLE customers;
        CREATE PUBLICATION accounts FOR TABLE accounts;
        CREATE PUBLICATION wide FOR TABLE wide;
        CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM pg_advisory_xact_lock_shared(TG_ARGV[0]::int);
          IF NOT pg_try_advisory_xact_lock_shared(%d) THEN PERFORM pg_sleep(0.001); END IF;
          RETURN NULL;
        END $$;
        CREATE TRIGGER in_flush AFTER INSERT OR UPDATE ON wide FOR EACH ROW EXECUTE FUNCTION gate(%d);
        CREATE CONSTRAINT TRIGGER in_commit AFTER INSERT OR UPDATE ON wide INITIALLY DEFERRED
          FOR EACH ROW EXECUTE FUNCTION gate(%d)\
        """
            .formatted(SLOW_LOCK, FLUSH_LOCK, COMMIT_LOCK));
  }

  @Override
  public String name() {
    return "postgres";
  }

  @Override
  public List<String> catalog() {
    return List.of();
  }

  @Override
  public String options(String table) {
    // With small batches, a slow server back-pressures the job.
    return postgres.options(table)
        + (table.equals("wide")
            ? ", 'sink.buffer-flush.max-rows' = '50'"
            : ", 'weft.follow-log' = 'true', 'weft.refresh-interval' = '%s'"
                .formatted(postgres.pace.poll));
  }

  @Override
  public String changelogHint() {
    return "";
  }

  @Override
  public void write(String table, List<Dimension.Row> rows, List<Integer> deleted)
      throws SQLException {
    postgres.run("BEGIN");
    postgres.run(
        "DELETE FROM " + table + " WHERE id = ANY (?::int[])", array(deleted, Object::toString));
    upsert(table, rows);
    postgres.run("COMMIT");
  }

  @Override
  public void overwrite(String table, List<Dimension.Row> rows, RunnableWithException beforeCommit)
      throws Exception {
    postgres.run("BEGIN; TRUNCATE " + table);
    upsert(table, rows);
    beforeCommit.run();
    postgres.run("COMMIT");
  }

  private void upsert(String table, List<Dimension.Row> rows) throws SQLException {
    postgres.run(
        """
        INSERT INTO %s SELECT id, city, credit, rpad(credit::text, length)
        FROM unnest(?::int[], ?::text[], ?::int[], ?::int[]) AS given (id, city, credit, length)
        ON CONFLICT (id) DO UPDATE SET credit = excluded.credit, note = excluded.note\
        """
            .formatted(table),
        array(rows, Dimension.Row::id),
        array(rows, row -> Dimension.cityOf(row.id())),
        array(rows, Dimension.Row::credit),
        array(rows, Dimension.Row::noteLength));
  }

  private static <T> String array(List<T> rows, Function<T, Object> value) {
    return rows.stream()
        .map(value)
        .map(Object::toString)
        .collect(Collectors.joining(",", "{", "}"));
  }

  @Override
  public List<String> joined() throws SQLException {
    return postgres.run(
        "SELECT " + String.join(", ", Pipeline.WIDE_COLUMNS) + " FROM wide WHERE ver IS NOT NULL");
  }

  @Override
  public String hold(Work work, Random random) throws SQLException {
    if (work == Work.LOAD) {
      postgres.relay.stallAfter("\"note\"", random.nextInt(100_000, 6_000_000));
      return "Load\\.read";
    }
    lock(work == Work.FLUSH ? FLUSH_LOCK : COMMIT_LOCK);
    return "weft-write [^\\n]*wide.*"
        + (work == Work.FLUSH ? "PgPreparedStatement\\.execute" : "PgConnection\\.commit");
  }

  /** Makes each written row take milliseconds, until {@link #release}. */
  void slowDown() throws SQLException {
    lock(SLOW_LOCK);
  }

  private void lock(int lock) throws SQLException {
    locking = postgres.connect();
    locking.query("SELECT pg_advisory_lock(" + lock + ")");
  }

  @Override
  public boolean isHolding() throws SQLException {
    return postgres.relay.isHolding()
        || !postgres
            .run("SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
            .isEmpty();
  }

  @Override
  public void release() {
    IOUtils.closeQuietly(locking);
    postgres.relay.setDown(false);
    postgres.relay.resume();
  }
}
