package io.weft.postgres.hologres;

import io.weft.postgres.Link;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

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
  static void claim(Link link, String writer) throws SQLException {
    String earlier = " FROM pg_stat_activity WHERE application_name LIKE ?";
    String pattern = "% " + writer;
    if (!link.query("SELECT pid" + earlier, pattern).isEmpty()) {
      // Where the role may not end it, it is waited for.
      run(link, NOT_ALLOWED, "SELECT pg_terminate_backend(pid)" + earlier, pattern);
      throw new SQLTransientException("its previous session has not ended yet.", NOT_YET);
    }
    String name =
        Objects.toString(link.connection().getClientInfo("ApplicationName"), "")
            .replaceAll("[^\\w .-]", "_");
    link.query(
        "SET application_name = '%s %s'"
            .formatted(name.substring(0, Math.min(name.length(), KEPT_OF_NAME)), writer));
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
