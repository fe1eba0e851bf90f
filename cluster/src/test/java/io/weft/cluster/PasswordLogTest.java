package io.weft.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.weft.clickhouse.server.Link;
import io.weft.clickhouse.server.Server;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The one jar in a process that logs everything. */
class PasswordLogTest {
  private static final String PASSWORD = "open-sesame";

  /** Sends one query to the URL that it is given. */
  static final class Query {
    static void main(String[] url) throws IOException {
      try (Link link = new Link(new Server(url[0], "me", PASSWORD, Duration.ofMinutes(1)), 0)) {
        link.values("t", "1");
      }
    }
  }

  @Test
  void theClickHousePasswordIsSentButNotLogged(@TempDir Path directory) throws Exception {
    String login = Base64.getEncoder().encodeToString(("me:" + PASSWORD).getBytes(UTF_8));
    List<String> sent = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            sent.add(exchange.getRequestHeaders().getFirst("Authorization"));
            exchange.sendResponseHeaders(200, 0);
          }
        });
    server.start();
    Path tests = Path.of(Query.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<String> arguments =
        List.of(
            "-Dlog4j2.level=TRACE",
            "-cp",
            Lib.WEFT.classPath() + File.pathSeparator + tests,
            Query.class.getName(),
            "http://127.0.0.1:" + server.getAddress().getPort());
    try (Jvm client = new Jvm(arguments, directory, directory.resolve("log"))) {
      client.finish();

      assertThat(sent).containsExactly("Basic " + login);
      assertThat(client.log()).contains("http-outgoing-0").doesNotContain(PASSWORD, login);
    } finally {
      server.stop(0);
    }
  }
}
