package io.weft.bench;

import java.sql.PreparedStatement;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * A published PostgreSQL table whose rows come in batches. A transaction raises the version of one
 * batch, so every change is known beforehand.
 */
final class LoggedTable {
  static final String NAME = "logged";

  private final Postgres server;
  private final List<Field> key;
  private final Rows rows;
  private final int batches;
  private final int batchRows;

  /** Creates the table anew, with all rows at version 0, and drops the slots of earlier runs. */
  LoggedTable(Postgres server, Settings settings, int batches, int batchRows) {
    this.server = server;
    this.batches = batches;
    this.batchRows = batchRows;
    key = settings.keys.fields();
    List<Field> marks =
        List.of(new Field("batch", Field.Type.INT), new Field("revision", Field.Type.INT));
    rows = new Rows(settings, Field.concat(List.of(Field.values("v", settings.columns), marks)));
    server.execute(
        "SELECT pg_terminate_backend(active_pid, 10000) FROM pg_replication_slots WHERE active");
    server.execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
    server.drop(NAME);
    server.create(NAME, fields(), key);
    server.execute(
        """
        CREATE INDEX ON logged (batch);
        ALTER TABLE logged REPLICA IDENTITY FULL;
        DROP PUBLICATION IF EXISTS weft;
        CREATE PUBLICATION weft FOR TABLE logged\
        """);
    server.load(NAME, fields(), batches * batchRows, number -> row(RowKind.INSERT, number, 0));
  }

  List<Field> fields() {
    return rows.fields();
  }

  void declare(Arena arena, Map<String, String> options) {
    arena.connect(NAME, fields(), key, options);
  }

  static int batchOf(RowData row) {
    return row.getInt(row.getArity() - 2);
  }

  static int versionOf(RowData row) {
    return row.getInt(row.getArity() - 1);
  }

  /** The first row of a batch. */
  RowData head(int batch, int version) {
    return row(RowKind.INSERT, batch * batchRows, version);
  }

  Checksum snapshot() {
    return Checksum.of(fields(), batches * batchRows, number -> row(RowKind.INSERT, number, 0));
  }

  /** The changes of a range of transactions. They take the batches in turn. */
  Checksum changes(int from, int to) {
    Checksum sum = Checksum.EMPTY;
    for (int transaction = from; transaction < to; transaction++) {
      int first = transaction % batches * batchRows;
      int version = transaction / batches;
      sum =
          sum.plus(
                  Checksum.of(
                      fields(), batchRows, i -> row(RowKind.UPDATE_BEFORE, first + i, version)))
              .plus(
                  Checksum.of(
                      fields(), batchRows, i -> row(RowKind.UPDATE_AFTER, first + i, version + 1)));
    }
    return sum;
  }

  /** Commits a range of transactions without waiting for the disk, which follows in a moment. */
  void commit(int from, int to) {
    commit(from, to, false, transaction -> {});
  }

  /** Tells {@code before} of each transaction just before it is sent. */
  void commit(int from, int to, boolean durably, IntConsumer before) {
    server.run((connection, statement) -> {
      if (!durably) {
        statement.execute("SET synchronous_commit = off");
      }
      try (PreparedStatement update =
          connection.prepareStatement(
              "UPDATE logged SET revision = revision + 1 WHERE batch = ?")) {
        for (int transaction = from; transaction < to; transaction++) {
          update.setInt(1, transaction % batches);
          before.accept(transaction);
          update.executeUpdate();
        }
      }
    });
  }

  private RowData row(RowKind kind, int number, int version) {
    GenericRowData row = rows.row(number, number);
    row.setRowKind(kind);
    row.setField(row.getArity() - 2, number / batchRows);
    row.setField(row.getArity() - 1, version);
    return row;
  }
}
