package io.weft.clickhouse.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Answers that only a proxy, or a server in trouble, gives. */
class LinkTest {
  private final AtomicInteger requests = new AtomicInteger();

  /** Answers the first request so, and later ones with success. */
  private Stub answering(int status, int code, String text) throws IOException {
    return new Stub(_ ->
        requests.incrementAndGet() == 1
            ? new Stub.Answer(status, code, text)
            : new Stub.Answer(200, 0, ""));
  }

  private static void insert(Link link) throws IOException {
    link.insert(
        TableName.parse("t"), List.of(new Column("v", "UInt8")), new byte[] {1}, "id", Map.of());
  }

  @ParameterizedTest
  @CsvSource({"307, 0", "408, 0", "429, 0", "504, 0", "500, 243", "500, 252", "200, 241"})
  void aFailureThatMayPassIsTriedAgain(int status, int code) throws IOException {
    try (Stub server = answering(status, code, "Busy.")) {
      insert(server.link);

      assertThat(requests).hasValue(2);
    }
  }

  @Test
  void tooManyPartitionsAreRefusedAtOnce() throws IOException {
    try (Stub server =
        answering(500, 252, "Too many partitions for single INSERT block (more than 100).")) {
      assertThatThrownBy(() -> insert(server.link)).hasMessageContaining("'sink.max-partitions'");
    }
  }

  @Test
  void anotherServersPageIsNoResult() throws IOException {
    try (Stub server = answering(200, 0, "<html>Log in</html>")) {
      assertThatThrownBy(() -> server.link.select("t", "a", "b"))
          .hasMessageContaining("the answer is not ClickHouse's");
    }
  }
}
