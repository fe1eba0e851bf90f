package io.weft.postgres.write;

import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import io.weft.core.port.PatchWriter;
import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.Retrying;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Children;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches over one connection. Each statement is a transaction of its own and takes its keys
 * in order, so that writers of one table do not deadlock.
 */
final class Batches implements PatchWriter.Session {
  /**
   * A transaction that has lost its client gives up its locks after a while. And a checkpoint takes
   * a commit for stored, which without {@code synchronous_commit} a crash could undo.
   */
  private static final String SETTINGS =
      """
      SELECT set_config('idle_in_transaction_session_timeout', '20s', true),
        CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'local', true) END
      """;

  /** As text, values grow up to six times, and a message to the server holds 1 GB. */
  private static final int MOST_ROW_BYTES = 128 << 20;

  /** Bounds the copies that are made of a batch on its way, whatever the buffer's size. */
  private static final int MOST_STATEMENT_BYTES = 32 << 20;

  private final Binding binding;
  private final Retrying connection;
  private final WriteMode mode;
  private final Dialect dialect;
  private final PatchReader reader;
  private final int groups;
  private final Inputs inputs;
  private final List<Dml> statements;
  private final Rejection rejection;
  private final @Nullable Routes routes;
  private final UUID id = UUID.randomUUID();
  private @Nullable Link claimed;

  Batches(PostgresWriter writer, Binding binding, Retrying connection) throws IOException {
    this.binding = binding;
    this.connection = connection;
    mode = writer.mode();
    dialect = writer.declared().server().dialect();
    reader = new PatchReader(writer.table());
    groups = writer.table().groups().size();
    inputs =
        connection.run(
            "write to " + binding.stored().name(),
            link -> WriteCheck.inputs(writer, binding, link));
    statements = new Statements(binding, inputs, mode).all();
    rejection = new Rejection(binding.stored().name(), inputs.key);
    routes =
        Children.of(binding)
            .map(children -> new Routes(binding, children, mode.createsPartitions(), rejection))
            .orElse(null);
  }

  @Override
  public void write(List<Patch> batch) throws IOException {
    List<Change> changes = new ArrayList<>(batch.size());
    long bytes = 0;
    for (Patch patch : batch) {
      int size = patch.bytes().length;
      Change change = new Change(patch, reader, groups);
      if (size > MOST_ROW_BYTES) {
        String cause =
            "it has %d bytes, and a row may have %d MB. Store such values elsewhere."
                .formatted(size, MOST_ROW_BYTES >> 20);
        throw rejection.of(change, List.of(), cause, null);
      }
      bytes += size;
      if (bytes > MOST_STATEMENT_BYTES) {
        writeAll(changes);
        changes.clear();
        bytes = size;
      }
      changes.add(change);
    }
    writeAll(changes);
  }

  private void writeAll(List<Change> changes) throws IOException {
    changes.sort(inputs.keyOrder);
    for (Dml dml : statements) {
      List<Change> concerned = changes.stream().filter(dml.concerns()).toList();
      if (!concerned.isEmpty()) {
        rejection.checkLengths(dml, concerned);
        for (Map.Entry<TableName, List<Change>> part : route(dml, concerned).entrySet()) {
          write(dml, part.getKey(), part.getValue());
        }
      }
    }
  }

  private Map<TableName, List<Change>> route(Dml dml, List<Change> changes) throws IOException {
    TableName table = binding.stored().name();
    Routes needed = routes;
    return needed == null
        ? Map.of(table, changes)
        : connection.run("write to " + table, link -> needed.of(dml, changes, link));
  }

  /** Halves changes that the server rejects, until it is clear which one is at fault. */
  private void write(Dml dml, TableName table, List<Change> changes) throws IOException {
    if (!connection.run("write to " + table, link -> tryToWrite(dml, table, changes, link))) {
      write(dml, table, changes.subList(0, changes.size() / 2));
      write(dml, table, changes.subList(changes.size() / 2, changes.size()));
    }
  }

  private boolean tryToWrite(Dml dml, TableName table, List<Change> changes, Link link)
      throws SQLException, IOException {
    if (!link.equals(claimed)) {
      dialect.claim(link, binding.stored().name(), id);
      claimed = link;
    }
    Set<TableName> created = new HashSet<>();
    while (true) {
      try {
        send(dml.prepare(link, dialect, table, changes), link);
        return true;
      } catch (SQLException e) {
        if (!Rejection.isAboutRows(e)) {
          throw e;
        }
        if (changes.size() > 1) {
          return false;
        }
        if (!mode.createsPartitions()
            || Partitions.createFor(changes.get(0), dml, e, binding, link)
                .filter(created::add)
                .isEmpty()) {
          throw rejection.of(changes.get(0), dml, e, link);
        }
      }
    }
  }

  private void send(Link.Call<?> statement, Link link) throws SQLException {
    if (dialect.commitsSeparately()) {
      link.transaction(() -> {
        link.prepare(SETTINGS, List.of()).execute();
        return statement.run();
      });
    } else {
      link.call(statement);
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
