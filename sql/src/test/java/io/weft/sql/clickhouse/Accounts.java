package io.weft.sql.clickhouse;

import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** A seeded changelog of rows of an id and an amount, and the table that it must leave. */
final class Accounts {
  static final String COLUMNS = "id BIGINT PRIMARY KEY NOT ENFORCED, amount BIGINT";

  private final Random random = new Random(8);
  private final Map<Long, Long> model = new TreeMap<>();
  private final List<Row> log = new ArrayList<>();
  private Script script;

  /** Declares the table {@code accounts}, with all changes so far. */
  Script declare(Session session) {
    script = session.script("accounts", COLUMNS, Script.Mode.CDC);
    log.forEach(script::add);
    return script;
  }

  /** Amounts come back often, so that rows and whole batches repeat. */
  void change(int count) {
    for (int i = 0; i < count; i++) {
      long id = random.nextInt(40);
      long amount = random.nextInt(3);
      Long old = model.remove(id);
      boolean deletes = old != null && random.nextInt(4) == 0;
      if (old != null) {
        add(deletes ? RowKind.DELETE : RowKind.UPDATE_BEFORE, id, old);
      }
      if (!deletes) {
        add(old == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, id, amount);
        model.put(id, amount);
      }
    }
  }

  private void add(RowKind kind, long id, long amount) {
    log.add(Row.ofKind(kind, id, amount));
    script.add(log.get(log.size() - 1));
  }

  List<String> rows() {
    return model.entrySet().stream().map(row -> row.getKey() + ", " + row.getValue()).toList();
  }

  /** Each row as often as its signs add up to. A sum below zero shows as a row of its own. */
  static List<String> net(Endpoint server, String table) {
    return server
        .run(
            "SELECT id, amount, sum(sign) AS n FROM %s GROUP BY id, amount HAVING n != 0 ORDER BY id"
                .formatted(table))
        .stream()
        .map(row -> row.replaceFirst(", 1$", ""))
        .toList();
  }
}
