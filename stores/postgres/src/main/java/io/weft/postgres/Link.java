package io.weft.postgres;

import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/**
 * One connection, used by one thread at a time. Results come as text. An interrupt ends a call that
 * waits for the server, and the connection with it.
 */
public final class Link implements AutoCloseable {
  /** Each keeps its last parameters. The driver keeps the server's plans by itself. */
  private static final int MOST_PREPARED = 8;

  private final Server server;
  private final BaseConnection connection;
  private final Interruption interruption = new Interruption();
  private final Map<String, PreparedStatement> prepared = new LinkedHashMap<>(16, 0.75f, true);
  private @Nullable Vigil vigil;

  /** Something that talks to the server. */
  @FunctionalInterface
  public interface Call<T> {
    T run() throws SQLException;
  }

  Link(Server server, Connection connection) throws SQLException {
    this.server = server;
    this.connection = connection.unwrap(BaseConnection.class);
    this.connection.getQueryExecutor().setBinaryReceiveOids(Set.of());
  }

  /** The driver's connection. Wrap what may block in {@link #call}. */
  public BaseConnection connection() {
    return connection;
  }

  public <T> T call(Call<T> call) throws SQLException {
    return vigil == null
        ? interruption.around(call)
        : vigil.around(() -> interruption.around(call));
  }

  /**
   * Lets calls outlast the socket's timeout for as long as the server is at work on them. Behind a
   * pooler, that holds only within the transaction that is open.
   */
  public void liftTimeout() throws SQLException {
    Duration timeout = Duration.ofMillis(connection.getNetworkTimeout());
    if (timeout.isPositive()) {
      String pid = value("SELECT pg_backend_pid()");
      connection.setNetworkTimeout(Runnable::run, 0);
      vigil = new Vigil(server, pid, timeout, connection.getQueryExecutor()::abort);
    }
  }

  public void restoreTimeout() throws SQLException {
    if (vigil != null) {
      vigil.close();
      connection.setNetworkTimeout(Runnable::run, Math.toIntExact(vigil.timeout.toMillis()));
      vigil = null;
    }
  }

  /** A statement with these parameters bound. It is closed once several others have followed. */
  public PreparedStatement prepare(String sql, List<? extends @Nullable Object> parameters)
      throws SQLException {
    PreparedStatement statement = prepared.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      prepared.put(sql, statement);
      if (prepared.size() > MOST_PREPARED) {
        Iterator<PreparedStatement> oldest = prepared.values().iterator();
        oldest.next().close();
        oldest.remove();
      }
    }
    return bind(statement, parameters);
  }

  /** Binds the driver's arrays, and texts whose types the statement's casts decide. */
  public static PreparedStatement bind(
      PreparedStatement statement, List<? extends @Nullable Object> parameters)
      throws SQLException {
    for (int i = 0; i < parameters.size(); i++) {
      Object value = parameters.get(i);
      statement.setObject(i + 1, value, value instanceof Array ? Types.ARRAY : Types.OTHER);
    }
    return statement;
  }

  /** Runs a statement once, and returns the rows that it gives, with "" for NULL. */
  public List<List<String>> query(String sql, String... parameters) throws SQLException {
    try (PreparedStatement statement =
        bind(connection.prepareStatement(sql), List.of(parameters))) {
      List<List<String>> rows = new ArrayList<>();
      if (call(statement::execute)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          List<String> row = new ArrayList<>();
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(Objects.toString(result.getString(i), ""));
          }
          rows.add(row);
        }
      }
      return rows;
    }
  }

  /** The one value that a query gives. */
  public String value(String sql, String... parameters) throws SQLException {
    return query(sql, parameters).get(0).get(0);
  }

  /** Runs {@code work} as one transaction, which is rolled back if it fails. */
  public <T> T transaction(Call<T> work) throws SQLException {
    connection.setAutoCommit(false);
    try {
      return call(() -> {
        T result = work.run();
        connection.setAutoCommit(true);
        return result;
      });
    } catch (SQLException e) {
      try {
        call(() -> {
          connection.rollback();
          connection.setAutoCommit(true);
          return true;
        });
      } catch (SQLException lost) {
        e.addSuppressed(lost);
        close();
      }
      throw e;
    }
  }

  /** Commits the open transaction, if there is one. Each statement is then its own again. */
  public void endTransaction() throws SQLException {
    call(() -> {
      connection.setAutoCommit(true);
      return true;
    });
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(vigil, connection);
  }

  /** The JDK's hook into {@link Thread#interrupt()}, which a socket's read does not heed. */
  private final class Interruption extends AbstractInterruptibleChannel {
    private boolean inside;

    <T> T around(Call<T> call) throws SQLException {
      if (inside) {
        return call.run();
      }
      inside = true;
      begin();
      try {
        return call.run();
      } finally {
        inside = false;
        leave();
      }
    }

    private void leave() throws SQLException {
      try {
        end(true);
      } catch (AsynchronousCloseException e) {
        throw new SQLException("The thread was interrupted.", e);
      }
    }

    @Override
    protected void implCloseChannel() {
      connection.getQueryExecutor().abort();
    }
  }
}
