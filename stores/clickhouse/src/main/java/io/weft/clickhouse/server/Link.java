package io.weft.clickhouse.server;

import com.clickhouse.client.api.ClickHouseException;
import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.client.api.query.QueryResponse;
import com.clickhouse.data.ClickHouseFormat;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Requests to one server, each repeated a bounded number of times while its failure may pass. */
public final class Link implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);

  private static final int CHUNK_BYTES = 1 << 16;

  private final Server server;
  private final int maxRetries;
  private final Client client;
  private final AtomicLong retries = new AtomicLong();

  private interface Request<T> {
    T send() throws IOException, InterruptedException, ExecutionException;
  }

  /** Connects on first use. */
  public Link(Server server, int maxRetries) {
    this.server = server;
    this.maxRetries = maxRetries;
    long timeout = server.timeout().toMillis();
    client =
        new Client.Builder()
            .addEndpoint(server.url())
            .setUsername(server.user())
            .setPassword(server.password())
            .setClientName("Weft")
            .setConnectTimeout(timeout, ChronoUnit.MILLIS)
            .setSocketTimeout(timeout, ChronoUnit.MILLIS)
            // Servers close an idle connection after 3 s or more.
            .setKeepAliveTimeout(2, ChronoUnit.SECONDS)
            .setSocketTcpNodelay(true)
            .compressServerResponse(false)
            .setMaxRetries(0)
            .build();
  }

  public Server server() {
    return server;
  }

  public long retries() {
    return retries.get();
  }

  /** The rows of a query, with every value as text. None may be NULL. */
  public List<List<String>> select(String from, String... expressions) throws IOException {
    // The client's own readers fail on servers that ignore its header for the format.
    String sql =
        Stream.of(expressions)
            .map(expression -> "toString(" + expression + ")")
            .collect(Collectors.joining(", ", "SELECT ", " FROM " + from + " FORMAT TabSeparated"));
    String answer = retrying("query", () -> text(client.query(sql).get()));
    List<List<String>> rows =
        answer
            .lines()
            .map(line ->
                Stream.of(line.split("\t", -1)).map(v -> Sql.unquote("'" + v + "'")).toList())
            .toList();
    if (rows.stream().anyMatch(row -> row.size() != expressions.length)) {
      throw new IOException(
          "Cannot query "
              + server
              + ": the answer is not ClickHouse's. Name its HTTP interface in 'url'.");
    }
    return rows;
  }

  public List<String> values(String from, String expression) throws IOException {
    return select(from, expression).stream().map(row -> row.get(0)).toList();
  }

  private static String text(QueryResponse response) throws IOException {
    try {
      return new String(response.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    } finally {
      IOUtils.closeQuietly(response);
    }
  }

  /**
   * Inserts rows in RowBinary.
   *
   * @param id of the query, so that the server refuses a retry while an earlier try still runs
   */
  public void insert(
      TableName table, List<Column> columns, byte[] rows, String id, Map<String, String> settings)
      throws IOException {
    List<String> names = columns.stream().map(column -> Sql.name(column.name())).toList();
    retrying(
        "insert into " + table + " on",
        () -> {
          InsertSettings request =
              new InsertSettings().setQueryId(id).appCompressedData(true, "gzip");
          settings.forEach(request::serverSetting);
          client
              .insert(
                  table.quoted(),
                  names,
                  out -> frame(rows, out),
                  ClickHouseFormat.RowBinary,
                  request)
              .get()
              .close();
          return id;
        });
  }

  /**
   * A server can take a body that was cut between two rows for a whole one, and would then skip the
   * retry as a duplicate. Gzip, which stores the bytes as they are here, lets it see the cut.
   */
  private static void frame(byte[] rows, OutputStream out) throws IOException {
    try (OutputStream framed =
        new GZIPOutputStream(out, CHUNK_BYTES) {
          {
            def.setLevel(Deflater.NO_COMPRESSION);
          }
        }) {
      framed.write(rows);
    }
  }

  private <T> T retrying(String action, Request<T> request) throws IOException {
    for (int failures = 0; ; failures++) {
      try {
        try {
          return request.send();
        } catch (IOException | ExecutionException | ClickHouseException e) {
          Workers.checkInterrupt();
          Failure failure = new Failure(e);
          String reason = failure.reason();
          if (!failure.mayPass()) {
            throw new IOException("Cannot %s %s: %s".formatted(action, server, reason), e);
          }
          if (failures >= maxRetries) {
            String tried =
                failures == 0 ? "" : " after " + failures + " retries ('sink.max-retries')";
            throw new IOException("Cannot %s %s%s: %s".formatted(action, server, tried, reason), e);
          }
          LOG.warn("Cannot {} {}: {}. Trying again.", action, server, reason);
          retries.incrementAndGet();
          Thread.sleep(Math.min(10_000, 100L << Math.min(failures, 10)));
        }
      } catch (InterruptedException e) {
        throw Workers.interrupted();
      }
    }
  }

  /** Also breaks off a request that another thread waits for. */
  @Override
  public void close() {
    client.close();
  }
}
