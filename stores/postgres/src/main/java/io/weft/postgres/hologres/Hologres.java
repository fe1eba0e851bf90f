package io.weft.postgres.hologres;

import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.read.Filter;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.StoredColumn;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.table.TableName;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Hologres locks only the rows of a statement that has one of Fixed Plan's few shapes, and the
 * whole table for any other DML or for a transaction. So this dialect sends nothing else, and
 * refuses at start-up what it cannot put into one.
 */
public record Hologres() implements Dialect {

  /** Hologres reports these passing states under no SQLSTATE of their own. */
  private static final List<String> PASSING =
      List.of(
          "mismatches the version of the table",
          "Invalid table id",
          "Table not found",
          "Refresh meta timeout",
          "could not open relation with OID",
          "replay not finished yet",
          "readonly mode",
          "Resource busy",
          "recovering state",
          "shards are unhealthy",
          "Fail to fetch table group meta",
          "kConnectError",
          "ERPC_ERROR_CONNECTION_CLOSED");

  @Override
  public void prepare(Link link) throws SQLException {
    Sessions.prepare(link);
  }

  @Override
  public boolean isTransient(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    // A message about bad data may quote any text.
    boolean aboutData = Stream.of("22", "23").anyMatch(state::startsWith);
    return Dialect.super.isTransient(failure)
        || state.equals("HG000")
        || (!aboutData
            && PASSING.stream().anyMatch(String.valueOf(failure.getMessage())::contains));
  }

  @Override
  public boolean commitsSeparately() {
    return false;
  }

  @Override
  public void claim(Link link, TableName table, UUID writer) throws SQLException {
    Sessions.claim(link, table, writer);
  }

  @Override
  public int mostColumns() {
    return 6400;
  }

  @Override
  public boolean redefines() {
    return false;
  }

  @Override
  public boolean unnests(List<Column> columns) {
    return columns.stream().map(Column::serverType).allMatch(Types::unnests);
  }

  @Override
  public boolean joinsBatches() {
    return false;
  }

  @Override
  public boolean setsUnlistedColumns() {
    return false;
  }

  @Override
  public boolean routesToPartitions() {
    return false;
  }

  @Override
  public boolean filtersPointReads() {
    return false;
  }

  @Override
  public String guard(List<Column> sequence, List<String> incoming) {
    Column first = sequence.get(0);
    String stored = "coalesce(old.%s, %s)".formatted(first.quoted(), Types.least(first));
    if (sequence.size() == 1) {
      return stored + " <= " + incoming.get(0);
    }
    // Only scalar expressions are allowed, so the comparison of rows is spelled out.
    return "(%1$s < %2$s OR (%1$s = %2$s AND %3$s))"
        .formatted(
            stored,
            incoming.get(0),
            guard(sequence.subList(1, sequence.size()), incoming.subList(1, incoming.size())));
  }

  @Override
  public void checkWrite(
      Link link, StoredTable table, List<StoredColumn> written, List<List<Column>> sequences)
      throws SQLException {
    if (table.kind() != 'r' && !table.isPartitioned()) {
      throw new SQLFeatureNotSupportedException(
          "Fixed Plan writes to no view and no foreign table. Name an internal table.");
    }
    Version version = Version.of(link);
    Types.check(table, written, version);
    for (List<Column> sequence : sequences) {
      if (sequence.size() > 1) {
        version.require(
            Version.EXPRESSIONS,
            "a sequence of several columns",
            "Combine them into one in the query, or upgrade");
      }
      for (Column column : sequence) {
        Types.checkOrder("sequence", column, link);
      }
    }
  }

  @Override
  public void checkAggregates(Link link, List<Column> columns) throws SQLException {
    Version.of(link)
        .require(
            Version.EXPRESSIONS,
            "an aggregate function",
            "Write the result of a GROUP BY into an arrival group, or upgrade");
    for (Column column : columns) {
      Types.checkOrder("aggregated", column, link);
    }
  }

  @Override
  public String stored(Column column) {
    return "old." + column.quoted();
  }

  @Override
  public void checkPointRead(Link link, int keyColumns) throws SQLException {
    if (keyColumns > 1) {
      Version.of(link)
          .require(
              Version.TUPLE_READS,
              "a batched lookup by a key of several columns",
              "Set 'weft.cache' = 'full', or upgrade");
    }
  }

  /** Refuses a release whose binlog needs a slot. */
  public static void checkBinlog(Link link) throws SQLException {
    Version.of(link).require(Version.BINLOG, "a stream", "Read in batch mode, or upgrade");
  }

  @Override
  public List<Filter> slices(Link link, StoredTable table, int wanted) throws SQLException {
    return Shards.slices(link, table, wanted);
  }

  @Override
  public List<String> properties(DeclaredTable table) {
    // Rows serve reads by key and guards, columns serve scans. Only a table with a key can have
    // rows, and Hologres distributes it by that key.
    String orientation = table.key().isEmpty() ? "column" : "row,column";
    String name = table.name().quoted().replace("'", "''");
    return List.of(
        "CALL set_table_property('%s', 'orientation', '%s')".formatted(name, orientation));
  }
}
