package io.weft.sql.clickhouse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A loopback hop in front of a server, which can fail, and can stand in for deduplication tokens.
 */
final class Front implements Endpoint, AutoCloseable {
  private static final Pattern TOKEN = Pattern.compile("insert_deduplication_token=([^&]*)");

  /** What becomes of an insert. */
  enum Fault {
    NONE,
    /** It is written, but its client does not hear so. */
    LOST_ANSWER,
    /** Its body stops short, as when the connection breaks. */
    CUT,
    UNAVAILABLE
  }

  private final Endpoint server;
  private final HttpServer listener =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Queue<Fault> faults = new ConcurrentLinkedQueue<>();
  private final List<String> inserts = new CopyOnWriteArrayList<>();
  private final List<String> remembered = new ArrayList<>();
  private final AtomicInteger outages = new AtomicInteger();
  private volatile Fault usual = Fault.NONE;
  private volatile int window = -1;

  Front(Endpoint server) throws IOException {
    this.server = server;
    listener.createContext("/", this::serve);
    listener.start();
  }

  /** Claims to have tokens, and drops an insert whose token is among the last {@code window}. */
  void mockTokens(int window) {
    this.window = window;
  }

  void next(Fault... next) {
    faults.addAll(List.of(next));
  }

  void always(Fault fault) {
    usual = fault;
  }

  /** The query string of each insert that has come. */
  List<String> inserts() {
    return inserts;
  }

  /** How many requests found the server gone. */
  int outages() {
    return outages.get();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String query = Objects.toString(exchange.getRequestURI().getRawQuery(), "");
      byte[] body = exchange.getRequestBody().readAllBytes();
      boolean insert = query.contains("query=INSERT");
      Fault fault = insert ? Objects.requireNonNullElse(faults.poll(), usual) : Fault.NONE;
      if (insert) {
        inserts.add(URLDecoder.decode(query, StandardCharsets.UTF_8));
      }
      if (fault == Fault.UNAVAILABLE) {
        exchange.sendResponseHeaders(502, -1);
        return;
      }
      Matcher token = TOKEN.matcher(query);
      String mocked = window >= 0 && token.find() ? token.group(1) : null;
      int status = 200;
      String answer = "";
      if (!remembered
          .subList(Math.max(0, remembered.size() - Math.max(0, window)), remembered.size())
          .contains(mocked)) {
        HttpResponse<String> response =
            forward(
                exchange,
                mocked == null
                    ? query
                    : token.replaceFirst("").replace("&&", "&").replaceAll("^&|&$", ""),
                fault == Fault.CUT ? Arrays.copyOf(body, body.length / 2) : body);
        status = response.statusCode();
        answer = response.body() + addition(new String(body, StandardCharsets.UTF_8));
        if (mocked != null && status == 200) {
          remembered.add(mocked);
        }
      }
      if (fault == Fault.NONE) {
        exchange.getResponseHeaders().add("Connection", "close");
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(answer.getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private String addition(String sql) {
    if (window >= 0 && sql.contains("FROM system.settings")) {
      return "insert_deduplication_token\n";
    }
    return window >= 0 && sql.contains("'non_replicated_deduplication_window'")
        ? window + "\n"
        : "";
  }

  private HttpResponse<String> forward(HttpExchange exchange, String query, byte[] body)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server.url() + "/?" + query))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    for (String header : List.of("Authorization", "Content-Encoding")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(header, List.of())
          .forEach(value -> request.header(header, value));
    }
    try {
      return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    } catch (CompletionException e) {
      outages.incrementAndGet();
      throw new IOException(e);
    }
  }

  @Override
  public String url() {
    return "http://127.0.0.1:" + listener.getAddress().getPort();
  }

  @Override
  public String password() {
    return server.password();
  }

  @Override
  public void close() {
    listener.stop(0);
  }
}
