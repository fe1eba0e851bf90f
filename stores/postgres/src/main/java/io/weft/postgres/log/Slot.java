package io.weft.postgres.log;

import io.weft.postgres.Link;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** A replication slot, and the publication that is read through it. */
record Slot(String name, String publication, Kind kind) {
  static final String ANEW = "Start the job anew, without its checkpoint or savepoint.";

  /** What the server says when another process holds a slot. */
  private static final String IN_USE = "55006";

  enum Kind {
    /** Ends with its connection. */
    TEMPORARY,
    /** Made by the job's start. */
    CREATED,
    /** Was there before the job. */
    ADOPTED
  }

  /**
   * A slot as the server has it.
   *
   * @param confirmed it gives nothing before this position
   * @param lost whether the server has removed log that it needs
   * @param holder the process that reads it, or ""
   */
  record Status(long confirmed, boolean lost, String holder) {}

  /** A name that no other slot has, and that tells what this one is for. */
  static String newName(String purpose) {
    String plain = purpose.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return "weft_"
        + plain.substring(0, Math.min(40, plain.length()))
        + "_"
        + UUID.randomUUID().toString().substring(19).replace("-", "");
  }

  /** The slot of this name, if it is one of {@code pgoutput} in the link's database. */
  static Optional<Status> find(Link link, String name) throws SQLException {
    return link
        .query(
            """
            SELECT confirmed_flush_lsn, wal_status, active_pid FROM pg_replication_slots
            WHERE slot_name = ?::name AND database = current_database() AND plugin = 'pgoutput'
            """,
            name)
        .stream()
        .findFirst()
        .map(row -> new Status(Lsn.parse(row.get(0)), row.get(1).equals("lost"), row.get(2)));
  }

  /**
   * Checks that the slot still gives every change from {@code lsn} on. The server would silently
   * start later.
   */
  Status check(Link link, String table, long lsn) throws SQLException, IOException {
    Status status = find(link, name).orElse(null);
    if (status != null && !status.lost && status.confirmed <= lsn) {
      return status;
    }
    String fault;
    if (status == null) {
      fault =
          kind == Kind.TEMPORARY
              ? "was temporary, as the job took no checkpoints, and has ended with its connection"
              : "does not exist. It has been dropped, or this is another server";
    } else {
      fault =
          status.lost
              ? "has lost its log, to max_slot_wal_keep_size or idle_replication_slot_timeout"
              : "has moved on to "
                  + Lsn.print(status.confirmed)
                  + ", by later checkpoints or another reader";
    }
    throw new IOException(
        String.format(
            "Cannot follow %s from %s: the replication slot %s %s. %s",
            table, Lsn.print(lsn), name, fault, ANEW));
  }

  /** Drops the slot if it exists. */
  static void drop(Link link, String name) throws SQLException {
    try {
      link.query(
          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?::name",
          name);
    } catch (SQLException e) {
      throw untilFree(e);
    }
  }

  /** Makes "in use" a failure that is tried again: the server may not have seen its reader go. */
  static SQLException untilFree(SQLException failure) {
    return IN_USE.equals(failure.getSQLState())
        ? new SQLException(failure.getMessage(), "55P03", failure)
        : failure;
  }

  static String dropStatement(String name) {
    return "SELECT pg_drop_replication_slot('" + name + "');";
  }
}
