package io.weft.sql.clickhouse;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;

/** An HTTP interface of ClickHouse that a test has set up. */
public interface Endpoint {
  HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  String url();

  String password();

  /** Runs a statement, and returns its rows with a comma between their values. */
  default List<String> run(String sql) {
    String login =
        Base64.getEncoder()
            .encodeToString(("default:" + password()).getBytes(StandardCharsets.UTF_8));
    HttpResponse<String> answer =
        HTTP.sendAsync(
                HttpRequest.newBuilder(URI.create(url()))
                    .header("Authorization", "Basic " + login)
                    .timeout(Duration.ofSeconds(30))
                    .POST(HttpRequest.BodyPublishers.ofString(sql))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    if (answer.statusCode() != 200) {
      throw new IllegalStateException(answer.body());
    }
    return answer.body().lines().map(line -> line.replace("\t", ", ")).toList();
  }

  /** Merges each partition into one part. OPTIMIZE does nothing while another merge runs. */
  default void merge(String table) {
    String done =
        "SELECT count() = uniqExact(partition) FROM system.parts WHERE active AND table = '%s'"
            .formatted(table);
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          run("OPTIMIZE TABLE " + table + " FINAL");
          return run(done).equals(List.of("1"));
        });
  }

  default void create(String table, String definition) {
    run("DROP TABLE IF EXISTS " + table);
    run("CREATE TABLE " + table + " " + definition);
  }

  /** Declares the table {@code name} here in Flink. Options come as keys and values in turn. */
  default String ddl(String name, String columns, String... options) {
    Map<String, String> all =
        new LinkedHashMap<>(
            Map.of(
                "connector",
                "weft-clickhouse",
                "url",
                url(),
                "table-name",
                name,
                "password",
                password()));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    return all.entrySet().stream()
        .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
        .collect(
            Collectors.joining(
                ", ", "CREATE TEMPORARY TABLE %s (%s) WITH (".formatted(name, columns), ")"));
  }
}
