package io.weft.postgres.log;

import io.weft.core.port.ChangeSink;
import io.weft.postgres.Link;
import io.weft.postgres.read.Fetch;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.read.Select;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Applies logged transactions to a cache. The log leaves out large values that an update has not
 * touched, so such rows are read from the table at the end.
 */
final class Replay {
  private static final int KEYS_PER_READ = 1000;

  private final PostgresQuery query;
  private final Link link;
  private final Select filtered;
  private final List<Step> steps = new ArrayList<>();

  private record Step(Decoder decoder, @Nullable Tuple before, @Nullable Tuple after) {
    boolean isComplete() {
      return after == null || decoder.isComplete(after);
    }
  }

  /**
   * Prepares the changes.
   *
   * @param link in the transaction whose moment has taken these, unless they are {@link
   *     #isComplete}
   */
  Replay(PostgresQuery query, Link link, Select filtered, List<Inbox.Transaction> transactions)
      throws IOException {
    this.query = query;
    this.link = link;
    this.filtered = filtered;
    Select sieved = query.sieved(filtered);
    IdentityHashMap<Message.Relation, Decoder> decoders = new IdentityHashMap<>();
    for (Inbox.Transaction transaction : transactions) {
      for (Inbox.Entry entry : transaction.entries()) {
        Decoder decoder = decoders.get(entry.relation());
        if (decoder == null) {
          decoder = new Decoder(sieved, entry.relation());
          decoders.put(entry.relation(), decoder);
        }
        steps.add(new Step(decoder, entry.change().before(), entry.change().after()));
      }
    }
  }

  /** The server's names of the declared key's columns. */
  static List<String> keyOf(Select select) throws IOException {
    return select.table().columns(select.table().declared().key()).stream()
        .map(column -> column.stored().name())
        .toList();
  }

  int size() {
    return steps.size();
  }

  /** Whether the log has all that is needed. */
  boolean isComplete() {
    return steps.stream().allMatch(Step::isComplete);
  }

  void apply(ChangeSink sink) throws SQLException, IOException {
    GenericRowData row = new GenericRowData(filtered.columns().size());
    List<Integer> key = query.shape().primaryKey();
    List<String> names = keyOf(filtered);
    Set<List<String>> incomplete = new LinkedHashSet<>();
    for (Step step : steps) {
      Decoder decoder = step.decoder;
      if (step.before != null
          && (step.after == null || decoder.movesKey(step.before, step.after))) {
        sink.delete(decoder.readOnly(key, step.before, row));
      }
      if (step.after == null) {
        continue;
      }
      if (step.isComplete() && decoder.read(step.after, row) != null) {
        sink.upsert(row);
      } else {
        sink.delete(decoder.readOnly(key, step.after, row));
      }
      if (!step.isComplete()) {
        incomplete.add(decoder.texts(step.after, names));
      }
    }
    readBack(new KeyColumns(filtered.table().stored(), names), List.copyOf(incomplete), row, sink);
  }

  private void readBack(
      KeyColumns key, List<List<String>> keys, GenericRowData row, ChangeSink sink)
      throws SQLException, IOException {
    for (int from = 0; from < keys.size(); from += KEYS_PER_READ) {
      List<String> arrays =
          key.arrays(keys.subList(from, Math.min(keys.size(), from + KEYS_PER_READ)));
      Fetch rows =
          query.fetch(link, filtered, filtered.sql(key.among()), filtered.parametersAfter(arrays));
      while (rows.next(row)) {
        sink.upsert(row);
      }
    }
  }
}
