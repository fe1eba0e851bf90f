package io.weft.clickhouse.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Function;

/** An HTTP server on loopback that gives the answers it is told to. */
final class Stub implements AutoCloseable {
  private final HttpServer http =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  final Link link;

  /** With {@code code}, unless that is 0, as ClickHouse's own code of an error. */
  record Answer(int status, int code, String text) {}

  /** Answers by a request's body. */
  Stub(Function<String, Answer> answers) throws IOException {
    http.createContext(
        "/",
        exchange -> {
          try (exchange) {
            Answer answer =
                answers.apply(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            String text = answer.text();
            if (answer.code() != 0) {
              exchange
                  .getResponseHeaders()
                  .add("X-ClickHouse-Exception-Code", Integer.toString(answer.code()));
              text = "Code: " + answer.code() + ". DB::Exception: " + text;
            }
            exchange.sendResponseHeaders(answer.status(), 0);
            exchange.getResponseBody().write(text.getBytes(UTF_8));
          }
        });
    http.start();
    String url = "http://127.0.0.1:" + http.getAddress().getPort();
    link = new Link(new Server(url, "default", "", Duration.ofMinutes(1)), 1);
  }

  @Override
  public void close() {
    link.close();
    http.stop(0);
  }
}
