package io.weft.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.store.Workers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.ExceptionUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
}
