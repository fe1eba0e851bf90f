package io.weft.postgres;

import io.weft.postgres.read.Filter;
import io.weft.postgres.read.KeyRanges;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.StoredColumn;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.table.TableName;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Where a server that speaks PostgreSQL's protocol needs other statements. The defaults are
 * PostgreSQL's.
 */
public interface Dialect extends Serializable {

  /** PostgreSQL itself. */
  record Postgres() implements Dialect {
    /** A server or a role may be set to round floats, or to print intervals ambiguously. */
    @Override
    public void prepare(Link link) throws SQLException {
      link.query(
          """
          SELECT CASE WHEN current_setting('extra_float_digits')::int4 < 1 THEN set_config('extra_float_digits', '3', false) END,
            CASE WHEN current_setting('IntervalStyle') <> 'postgres' THEN set_config('IntervalStyle', 'postgres', false) END
          """);
    }

    @Override
    public boolean guardsColumns() {
      return true;
    }

    @Override
    public boolean takesBinaryArrays() {
      return true;
    }

    /**
     * Each further group writes the row anew, and longer. Where that version fits on the same page,
     * the server leaves the indexes alone.
     */
    @Override
    public String storage(DeclaredTable table) {
      return table.wide() != null && table.wide().groups().size() > 1
          ? " WITH (fillfactor = 50)"
          : "";
    }
  }

  /** Whether one upsert may give each column a guard of its own. A dialect must say so. */
  default boolean guardsColumns() {
    return false;
  }

  /** Whether a batch's arrays may travel in binary form. A dialect must say so. */
  default boolean takesBinaryArrays() {
    return false;
  }

  /** What ends the CREATE TABLE of a table or partition that holds rows itself. */
  default String storage(DeclaredTable table) {
    return "";
  }

  /** How many columns a table can have. */
  default int mostColumns() {
    return 1600;
  }

  /** Whether ALTER TABLE can change a column's type, its NOT NULL, and the table's key. */
  default boolean redefines() {
    return true;
  }

  /** Sets up a new connection. */
  default void prepare(Link link) throws SQLException {}

  /** Whether the same work may succeed later, on a new connection. */
  default boolean isTransient(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    // Connections, rollbacks, resources, and shutdowns or timeouts; then waits for locks, a primary
    // that has become a standby, and a transaction that was left idle or took too long.
    return (Stream.of("08", "40", "53", "57").anyMatch(state::startsWith) && !state.equals("08004"))
        || Set.of("55P03", "25006", "25P03", "25P04").contains(state);
  }

  /**
   * Whether a write is committed only after it has been acknowledged. Then one that seemed lost can
   * never apply after its successor: it is either not committed, or holds its rows' locks until it
   * is.
   */
  default boolean commitsSeparately() {
    return true;
  }

  /**
   * Called before a writer first uses a connection. Where a write commits by itself, this makes
   * sure that nothing sent on the writer's earlier connections can still apply, and that no
   * statement of an earlier job is still running.
   */
  default void claim(Link link, TableName table, UUID writer) throws SQLException {}

  /**
   * Whether an insert of these columns takes a batch as one array per column, rather than row by
   * row.
   */
  default boolean unnests(List<Column> columns) {
    return true;
  }

  /** Whether ON CONFLICT may set a column that its INSERT does not list. */
  default boolean setsUnlistedColumns() {
    return true;
  }

  /** Whether a statement on a partitioned table is as good as one on its partition. */
  default boolean routesToPartitions() {
    return true;
  }

  /** Whether a read by primary key may have further conditions. */
  default boolean filtersPointReads() {
    return true;
  }

  /** Where it may not, refuses such a read if the server cannot take it in batches. */
  default void checkPointRead(Link link, int keyColumns) throws SQLException {}

  /**
   * Refuses a write that the server cannot take well.
   *
   * @param sequences those that guard it
   */
  default void checkWrite(
      Link link, StoredTable table, List<StoredColumn> written, List<List<Column>> sequences)
      throws SQLException {}

  /** Refuses a write that keeps the lesser or greater value of these columns, if it must. */
  default void checkAggregates(Link link, List<Column> columns) throws SQLException {}

  /** The stored value of a column, such that it compares as it does in Flink. */
  default String stored(Column column) {
    return column.ordered("old." + column.quoted());
  }

  /** Statements that must follow CREATE TABLE in its transaction. */
  default List<String> properties(DeclaredTable table) {
    return List.of();
  }

  /**
   * Whether an UPDATE or DELETE takes a batch in a join. Otherwise it names each key, and compares
   * at most one other column.
   */
  default boolean joinsBatches() {
    return true;
  }

  /** Up to {@code wanted} conditions for parallel readers, of which each row meets one. */
  default List<Filter> slices(Link link, StoredTable table, int wanted) throws SQLException {
    return KeyRanges.of(link, table, wanted);
  }

  /**
   * The condition under which a change replaces what is stored.
   *
   * @param sequence the sequence's columns, of the table {@code old}
   * @param incoming an expression for each of them
   */
  default String guard(List<Column> sequence, List<String> incoming) {
    List<String> stored = sequence.stream().map(this::stored).toList();
    return "(%s IS NULL OR (%s) <= (%s))"
        .formatted(stored.get(0), String.join(", ", stored), String.join(", ", incoming));
  }
}
