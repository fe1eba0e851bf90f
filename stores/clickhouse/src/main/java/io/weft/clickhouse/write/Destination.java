package io.weft.clickhouse.write;

import io.weft.clickhouse.server.Column;
import io.weft.clickhouse.server.Link;
import io.weft.clickhouse.server.Server;
import io.weft.clickhouse.server.Survey;
import io.weft.clickhouse.server.TableName;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One subtask's way into one shard's table. */
final class Destination implements AutoCloseable {
  private static final String NO_LIMIT = String.valueOf(Integer.MAX_VALUE);

  /**
   * A token stands for a block, by its number in the insert, in each partition. These make a batch
   * one block whatever the user's profile says, written before the answer, and deduplicated.
   */
  private static final Map<String, String> ONE_BLOCK =
      Map.of(
          "async_insert", "0",
          "insert_deduplicate", "1",
          "deduplicate_insert", "enable",
          "deduplicate_blocks_in_dependent_materialized_views", "1",
          "max_insert_block_size", NO_LIMIT,
          "max_insert_block_size_bytes", "0",
          "input_format_max_block_size_bytes", "0",
          "input_format_max_block_wait_ms", "0");

  /** A user's profile could let an insert stop halfway, or fail, after an answer of success. */
  private static final Map<String, String> TRUE_ANSWER =
      Map.of("timeout_overflow_mode", "throw", "send_progress_in_http_headers", "0");

  private final Link link;
  private final TableName table;
  private final Map<String, String> settings = new HashMap<>();
  private boolean tokens;

  Destination(Server server, TableName table, int retries) {
    this.link = new Link(server, retries);
    this.table = table;
  }

  Link link() {
    return link;
  }

  /** Asks the server what it has, before the first batch. */
  Survey open(Delivery delivery, Limits limits) throws IOException {
    Survey survey = Survey.of(link, table);
    tokens = survey.hasTokens();
    // Without a token, a replicated table would drop a batch that only looks like an earlier one.
    settings.putAll(tokens ? ONE_BLOCK : Map.of("async_insert", "0", "insert_deduplicate", "0"));
    settings.putAll(TRUE_ANSWER);
    if (delivery.needsTokens()) {
      settings.put("max_partitions_per_insert_block", String.valueOf(limits.partitions()));
      settings.put("throw_on_max_partitions_per_insert_block", "1");
    }
    settings.keySet().retainAll(survey.settings());
    return survey;
  }

  void send(Batch batch) throws IOException {
    // RowBinary does not name its types, so the server would misread it after an ALTER.
    List<Column> present = Survey.columns(link, table);
    for (Column column : batch.columns()) {
      if (!present.contains(column)) {
        throw new IOException(
            "Cannot insert into %s on %s: it no longer has the column `%s` %s. Bring it back, or start the job without this sink's state."
                .formatted(table, link.server(), column.name(), column.type()));
      }
    }
    Map<String, String> all = new HashMap<>(settings);
    if (tokens) {
      all.put(Survey.TOKEN, batch.token());
    }
    link.insert(table, batch.columns(), batch.body(), batch.token(), all);
  }

  @Override
  public void close() {
    link.close();
  }
}
