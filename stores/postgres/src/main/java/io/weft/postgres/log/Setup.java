package io.weft.postgres.log;

import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.read.Select;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.Creation;
import io.weft.postgres.table.StoredTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a server and a table are ready to be followed, and says all that is missing at once.
 */
final class Setup {
  private static final int OLDEST_VERSION = 13;

  /** Amazon RDS grants replication through a role. */
  private static final String SERVER =
      """
      SELECT current_setting('wal_level'), current_user, rolsuper OR rolreplication OR EXISTS (
        SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'MEMBER')), pg_is_in_recovery()
      FROM pg_roles WHERE rolname = current_user
      """;

  /** The members whose replica identity is an index that has the given columns. */
  private static final String IDENTIFIED =
      Member.TREE
          + """
      SELECT c.oid FROM tree JOIN pg_class c USING (oid) JOIN pg_index i ON i.indrelid = c.oid
      WHERE i.indimmediate AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END
        AND ?::text[] <@ ARRAY(SELECT attname::text FROM pg_attribute
          WHERE attrelid = c.oid AND attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1]))
      """;

  private final Link link;
  private final Select select;
  private final StoredTable table;
  private final Set<String> faults = new LinkedHashSet<>();
  private final List<String> statements = new ArrayList<>();

  private Setup(Link link, Select select) {
    this.link = link;
    this.select = select;
    this.table = select.table().stored();
  }

  /**
   * Checks, and makes a table ready that Weft has created.
   *
   * @param select with its conditions in its sieve
   * @param wanted the publication, or null for any
   * @param key the columns that the log must give of an old row, or null for all
   * @return the publication to read
   */
  static String check(Link link, Select select, @Nullable String wanted, @Nullable List<String> key)
      throws SQLException, IOException {
    Setup setup = new Setup(link, select);
    setup.refuseUnfit();
    setup.checkServer();
    boolean own = setup.faults.isEmpty() && Creation.isOwn(select.table());
    // A second round finds the partitions that were being created during the first.
    for (int round = 0; own && round < 2; round++) {
      Setup trial = new Setup(link, select);
      trial.checkIdentity(key, true);
      trial.checkPublication(wanted);
      for (String statement : trial.statements) {
        setup.tryToRun(statement);
      }
    }
    setup.checkIdentity(key, false);
    String publication = setup.checkPublication(wanted);
    if (!setup.faults.isEmpty()) {
      throw setup.refusal(
          String.join("; ", setup.faults)
              + ". Run:\n"
              + String.join(";\n", setup.statements)
              + ";");
    }
    return publication;
  }

  private void tryToRun(String statement) throws SQLException {
    try {
      Creation.createOnce(link, statement);
    } catch (SQLException e) {
      // Without the privilege, the user is given the statement.
      if (!"42501".equals(e.getSQLState())) {
        throw e;
      }
    }
  }

  /** Refuses what no statement of Weft's would mend. */
  private void refuseUnfit() throws SQLException, IOException {
    if (link.connection().getMetaData().getDatabaseMajorVersion() < OLDEST_VERSION) {
      throw refusal("the server is older than PostgreSQL " + OLDEST_VERSION + ". Upgrade it.");
    }
    String oid = Long.toString(table.oid());
    for (Member member : Member.of(link, table.oid())) {
      if (member.holdsRows() && member.kind() != 'r') {
        throw refusal(
            member.name()
                + " is a view or a foreign table, and so has no log. Read a table, or use batch mode.");
      }
      if (!table.isPartitioned() && member.oid() != table.oid()) {
        throw refusal(
            member.name()
                + " inherits from it. Read a partitioned table, or one with no children.");
      }
    }
    if (link.value("SELECT row_security_active(?::oid)", oid).equals("t")) {
      throw refusal(
          "it has row security, which the log does not apply. Use a role with BYPASSRLS.");
    }
    List<List<String>> generated =
        link.query(
            "SELECT attname FROM pg_attribute WHERE attrelid = ?::oid AND attgenerated <> ''", oid);
    for (Column column : select.sieve().columns()) {
      if (generated.contains(List.of(column.stored().name()))) {
        throw refusal(
            "the log leaves out the generated column `"
                + column.stored().name()
                + "`. Compute it in Flink instead.");
      }
    }
  }

  private void checkServer() throws SQLException, IOException {
    List<String> server = link.query(SERVER).get(0);
    if (server.get(3).equals("t")) {
      throw refusal("the server is a standby. Connect to its primary.");
    }
    if (!server.get(0).equals("logical")) {
      note(
          "wal_level is " + server.get(0) + ", and a new one needs a restart of the server",
          "ALTER SYSTEM SET wal_level = logical");
    }
    if (!server.get(2).equals("t")) {
      note("the role may not replicate", "ALTER ROLE " + Sql.quote(server.get(1)) + " REPLICATION");
    }
  }

  /**
   * A partitioned table's own identity counts only for the partitions that Weft creates later.
   *
   * @param parentsToo whether that alone is a fault
   */
  private void checkIdentity(@Nullable List<String> key, boolean parentsToo) throws SQLException {
    List<Member> members = Member.of(link, table.oid());
    Set<List<String>> identified =
        Set.copyOf(
            key == null
                ? List.of()
                : link.query(IDENTIFIED, Long.toString(table.oid()), KeyColumns.array(key)));
    List<Member> lacking =
        members.stream()
            .filter(
                member ->
                    !member.full() && !identified.contains(List.of(Long.toString(member.oid()))))
            .toList();
    if (parentsToo || lacking.stream().anyMatch(Member::holdsRows)) {
      String fault =
          key == null
              ? "the log does not have its old rows"
              : "the log does not have its old rows' keys";
      lacking.forEach(member -> note(fault, Member.fullIdentity(member.name())));
    }
    members.stream()
        .filter(member -> member.holdsRows() && !member.logged())
        .forEach(
            member ->
                note("it is unlogged", "ALTER TABLE " + member.name().quoted() + " SET LOGGED"));
  }

  private String checkPublication(@Nullable String wanted) throws SQLException {
    List<Publication> found = Publication.of(link, table.oid(), wanted);
    Optional<Publication> covering = found.stream().filter(Publication::covers).findFirst();
    if (covering.isPresent()) {
      return covering.get().name();
    }
    String name =
        wanted == null
            ? Creation.derivedName("weft_" + table.name().schema(), "_" + table.name().table())
            : wanted;
    String fault =
        (wanted == null ? "no publication has" : "the publication " + wanted + " does not have")
            + " all its changes";
    found.stream()
        .filter(publication -> publication.name().equals(name))
        .findFirst()
        .map(publication -> publication.remedy(table.name()))
        .orElseGet(
            () ->
                List.of(
                    "CREATE PUBLICATION "
                        + Sql.quote(name)
                        + " FOR TABLE "
                        + table.name().quoted()))
        .forEach(statement -> note(fault, statement));
    return name;
  }

  private void note(String fault, String statement) {
    faults.add(fault);
    statements.add(statement);
  }

  private IOException refusal(String reason) {
    return new IOException(
        "Cannot follow "
            + table.name()
            + " on "
            + select.table().declared().server()
            + ": "
            + reason);
  }
}
