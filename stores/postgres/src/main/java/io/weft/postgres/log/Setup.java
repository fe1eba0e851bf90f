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
import java.util.HashSet;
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

  /**
   * From this version on, a published table with REPLICA IDENTITY FULL refuses all updates and
   * deletes unless each of its publications has its generated columns.
   */
  private static final int GENERATED_VERSION = 18;

  private static final String WITH_GENERATED = " (publish_generated_columns = stored)";

  /** Amazon RDS grants replication through a role. */
  private static final String SERVER =
      """
      SELECT current_setting('wal_level'), current_user, rolsuper OR rolreplication OR EXISTS (
        SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'MEMBER')), pg_is_in_recovery(),
        EXISTS (SELECT FROM regexp_split_to_table(current_setting('synchronous_standby_names'), '[,()]') AS standby
          WHERE lower(btrim(standby, ' "')) IN ('*', nullif(lower(current_setting('application_name')), '')))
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

  /** The kinds of generated column that stand in the way of REPLICA IDENTITY FULL. */
  private final Set<String> generated = new HashSet<>();

  private Setup(Link link, Select select) throws SQLException {
    this.link = link;
    this.select = select;
    this.table = select.table().stored();
    if (link.connection().getMetaData().getDatabaseMajorVersion() >= GENERATED_VERSION) {
      generatedColumns().forEach(column -> generated.add(column.get(1)));
    }
  }

  /** The name and the kind of each. */
  private List<List<String>> generatedColumns() throws SQLException {
    return link.query(
        "SELECT attname, attgenerated FROM pg_attribute WHERE attrelid = ?::oid AND attgenerated <> ''",
        Long.toString(table.oid()));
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
    List<String> computed = generatedColumns().stream().map(column -> column.get(0)).toList();
    for (Column column : select.sieve().columns()) {
      if (computed.contains(column.stored().name())) {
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
    if (server.get(4).equals("t")) {
      throw refusal(
          "synchronous_standby_names covers Weft's connections, so commits would wait for its checkpoints, and count on it"
              + " as a copy. List the real standbys there by name.");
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
  private void checkIdentity(@Nullable List<String> key, boolean parentsToo)
      throws SQLException, IOException {
    List<Member> members = Member.of(link, table.oid());
    Set<List<String>> identified =
        Set.copyOf(
            key == null
                ? List.of()
                : link.query(IDENTIFIED, Long.toString(table.oid()), KeyColumns.array(key)));
    List<Member> lacking =
        members.stream()
            .filter(member ->
                !member.full() && !identified.contains(List.of(Long.toString(member.oid()))))
            .toList();
    boolean asksForFull =
        parentsToo ? !lacking.isEmpty() : lacking.stream().anyMatch(Member::holdsRows);
    if (generated.contains("v") && (asksForFull || members.stream().anyMatch(Member::full))) {
      throw refusal(
          "it has a virtual generated column, with which the server would refuse its updates once it is"
              + " published with REPLICA IDENTITY FULL. Make the column STORED, or drop it.");
    }
    if (asksForFull) {
      String fault =
          key == null
              ? "the log does not have its old rows"
              : "the log does not have its old rows' keys";
      if (!generated.isEmpty()) {
        Publication.of(link, table.oid(), null).stream()
            .filter(Publication::listed)
            .forEach(other -> note(fault, withGenerated(other.name())));
      }
      lacking.forEach(member -> note(fault, Member.fullIdentity(member.name())));
    }
    members.stream()
        .filter(member -> member.holdsRows() && !member.logged())
        .forEach(member ->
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
    Optional<Publication> named =
        found.stream().filter(publication -> publication.name().equals(name)).findFirst();
    if (named.isEmpty()) {
      String create =
          "CREATE PUBLICATION " + Sql.quote(name) + " FOR TABLE " + table.name().quoted();
      note(fault, generated.isEmpty() ? create : create + " WITH" + WITH_GENERATED);
      return name;
    }
    if (!generated.isEmpty()) {
      note(fault, withGenerated(name));
    }
    named.get().remedy(table.name()).forEach(statement -> note(fault, statement));
    return name;
  }

  private static String withGenerated(String publication) {
    return "ALTER PUBLICATION " + Sql.quote(publication) + " SET" + WITH_GENERATED;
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
