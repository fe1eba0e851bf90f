package io.weft.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.store.Workers;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;
import org.apache.flink.util.ExceptionUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;

class LinkTest {
  @RegisterExtension final Database database = new Database();

  @Test
  void anInterruptEndsACallThatWaitsForTheServer() throws Exception {
    CompletableFuture<String> outcome = new CompletableFuture<>();
    database.execute("CREATE TABLE t (id int)");
    try (Connection other = database.connect();
        Link link = database.server().connect()) {
      other.setAutoCommit(false);
      other.createStatement().execute("LOCK TABLE t");
      Thread caller =
          Workers.start(
              "caller",
              () -> {
                try {
                  outcome.complete(link.value("SELECT count(*) FROM t"));
                } catch (SQLException e) {
                  outcome.complete(e.getMessage());
                }
              });
      Awaitility.await()
          .until(
              () -> database.value("SELECT count(*) FROM pg_locks WHERE NOT granted").equals("1"));

      caller.interrupt();

      assertThat(outcome.get(1, TimeUnit.MINUTES)).isEqualTo("The thread was interrupted.");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://me:secret@127.0.0.1/db",
        "postgres://127.0.0.1/db?password=secret",
        "jdbc:postgresql://127.0.0.1/db?password=secret%"
      })
  void aMalformedUrlIsRefusedWithoutBeingShown(String url) {
    Throwable refusal = catchThrowable(() -> new Server(url, Map.of(), new Dialect.Postgres()));

    assertThat(refusal).hasMessageStartingWith("Cannot use the value of 'url'");
    assertThat(ExceptionUtils.stringifyException(refusal)).doesNotContain("secret");
  }

  /** Each would hold its last batch, and a table may get a partition every hour. */
  @Test
  void keepsOnlyAFewStatements() throws SQLException {
    try (Link link = database.server().connect()) {
      List<PreparedStatement> all = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        all.add(link.prepare("SELECT " + i, List.of()));
        assertThat(link.prepare("SELECT 0", List.of())).isSameAs(all.get(0));
      }

      assertThat(all.get(1).isClosed()).isTrue();
      assertThat(all.get(0).execute()).isTrue();
    }
  }

  @Test
  void probesASilentServerAfterAMinute() throws Exception {
    try (Link link = database.server().connect()) {
      Field stream = QueryExecutorBase.class.getDeclaredField("pgStream");
      stream.setAccessible(true);
      Socket socket = ((PGStream) stream.get(link.connection().getQueryExecutor())).getSocket();

      assertThat(socket.getKeepAlive()).isTrue();
      assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE)).isEqualTo(60);
    }
  }

  @Test
  void aTransactionThatTookTooLongIsTriedAgain() throws IOException {
    Iterator<String> statements =
        List.of("SET transaction_timeout = 1; SELECT pg_sleep(60)", "SELECT 1").iterator();
    try (Retrying connection = new Retrying(database.server(), Duration.ofMinutes(1))) {
      String answer = connection.run("read", link -> link.value(statements.next()));

      assertThat(answer).isEqualTo("1");
    }
  }
}
