package io.weft.postgres.hologres;

import io.weft.postgres.Link;
import io.weft.postgres.table.TableName;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.time.Deadline;

/** What a connection to Hologres does before its first statement. */
final class Sessions {
  private static final List<String> SETTINGS =
      List.of(
          "hg_experimental_enable_fixed_dispatcher = on",
          "hg_experimental_enable_fixed_dispatcher_for_multi_values = on",
          "hg_experimental_enable_fixed_dispatcher_for_scan = on",
          // A read by a key's prefix fails beyond this, and the default of 1 MB is less than a
          // batch.
          "hg_experimental_fixed_scan_bytesize_limit = " + (256 << 20));
  private static final String EXPRESSIONS = "hg_experimental_enable_fixed_plan_expression = on";

  private static final String UNKNOWN_SETTING = "42704";
  private static final String NOT_ALLOWED = "42501";
  private static final String NOT_YET = "55P03";

  /** With a space and a writer's name, this fits the 63 bytes of an application's name. */
  private static final int KEPT_OF_NAME = 25;

  private static final Duration PAUSE = Duration.ofMillis(20);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private Sessions() {}

  static void prepare(Link link) throws SQLException {
    Version version = Version.of(link);
    version.require(Version.OLDEST, "Weft", "Upgrade the instance");
    List<String> settings = new ArrayList<>(SETTINGS);
    if (version.isAtLeast(Version.EXPRESSIONS)) {
      settings.add(EXPRESSIONS);
    }
    for (String setting : settings) {
      // Hologres retires such a switch once its feature is always on.
      run(link, UNKNOWN_SETTING, "SET " + setting);
    }
  }

  /**
   * Every statement commits by itself, so one whose connection broke may still be on its way, and
   * would undo a later change of the same sequence. A writer's sessions therefore bear its name,
   * and a new one starts only when the server has no other.
   */
  static void claim(Link link, TableName table, UUID id) throws SQLException {
    String mark = "%08x".formatted(table.quoted().hashCode());
    String writer = mark + id.toString().substring(mark.length());
    String earlier = " FROM pg_stat_activity WHERE application_name LIKE ?";
    String pattern = "% " + writer;
    if (!link.query("SELECT pid" + earlier, pattern).isEmpty()) {
      // Where the role may not end it, it is waited for.
      run(link, NOT_ALLOWED, "SELECT pg_terminate_backend(pid)" + earlier, pattern);
      throw new SQLTransientException("its previous session has not ended yet.", NOT_YET);
    }
    awaitStatements(link, "% " + mark + "-%");
    String name =
        Objects.toString(link.connection().getClientInfo("ApplicationName"), "")
            .replaceAll("[^\\w .-]", "_");
    link.query(
        "SET application_name = '%s %s'"
            .formatted(name.substring(0, Math.min(name.length(), KEPT_OF_NAME)), writer));
  }

  /**
   * A restarted job cannot tell the sessions of the job before from those of other writers. So it
   * lets all that the table's writers are running end first.
   */
  private static void awaitStatements(Link link, String writers) throws SQLException {
    String running =
        "SELECT pid, coalesce(xact_start, query_start) FROM pg_stat_activity"
            + " WHERE application_name LIKE ? AND state <> 'idle'";
    Set<List<String>> waiting = new HashSet<>(link.query(running, writers));
    Deadline deadline = Deadline.fromNow(PATIENCE);
    while (!waiting.isEmpty()) {
      if (deadline.isOverdue()) {
        throw new SQLTransientException(
            "process "
                + waiting.iterator().next().getFirst()
                + " is still running another writer's statement.",
            NOT_YET);
      }
      // An interrupt ends the next query.
      LockSupport.parkNanos(PAUSE.toNanos());
      waiting.retainAll(link.query(running, writers));
    }
  }

  private static void run(Link link, String harmless, String sql, String... parameters)
      throws SQLException {
    try {
      link.query(sql, parameters);
    } catch (SQLException e) {
      if (!harmless.equals(e.getSQLState())) {
        throw e;
      }
    }
  }
}
