package io.weft.sql.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A source table that changes at random, and its change stream for one group of a wide table.
 *
 * <p>The stream has deletes, updates that keep their version, late events and replays, within what
 * a wide table asks for: changes of equal sequence never overtake each other.
 */
public final class RandomStream {

  private record Live(String value, long version) {}

  /** One change's rows, which stay together. */
  private record Event(int key, List<Row> rows) {}

  private final String name;
  private final boolean byArrival;
  private final int keys;
  private final Random random;
  private final Script script;
  private final Map<Integer, Live> table = new HashMap<>();
  private final List<Event> delivered = new ArrayList<>();
  private final List<Event> late = new ArrayList<>();
  private long version;
  private boolean avoidsTies;

  /** Declares the source {@code name}. By arrival, it has upserts and key-only deletes. */
  public RandomStream(Session session, String name, boolean byArrival, int keys, Random random) {
    this.name = name;
    this.byArrival = byArrival;
    this.keys = keys;
    this.random = random;
    script =
        session.script(
            name,
            "id INT PRIMARY KEY NOT ENFORCED, val STRING, ver BIGINT",
            byArrival ? Script.Mode.UPSERTS : Script.Mode.CDC);
  }

  public Script script() {
    return script;
  }

  public String columns() {
    return name + "_val STRING, " + name + "_ver BIGINT";
  }

  public String groupOption() {
    return "'fields.%s_ver.%s-group' = '%s_val'"
        .formatted(name, byArrival ? "arrival" : "sequence", name);
  }

  public String insertInto(String wide) {
    return "INSERT INTO %s (id, %s_val, %s_ver) SELECT * FROM %s".formatted(wide, name, name, name);
  }

  /** An insert of the source's rows as they are now, for a batch job. */
  public String historyInto(String wide) {
    return "INSERT INTO %s (id, %s_val, %s_ver) VALUES ".formatted(wide, name, name)
        + table.entrySet().stream()
            .map(row ->
                "(%d, CAST(%s AS STRING), %d)"
                    .formatted(
                        row.getKey(),
                        row.getValue().value == null ? "NULL" : "'" + row.getValue().value + "'",
                        row.getValue().version))
            .collect(Collectors.joining(", "));
  }

  /** Gives the source {@code count} more rows. Its stream tells of them only if {@code sent}. */
  public void addRows(int count, boolean sent) {
    for (int size = table.size() + count; table.size() < size; ) {
      int key = random.nextInt(keys);
      if (table.putIfAbsent(key, new Live("added", ++version)) == null && sent) {
        script.insert(key, "added", version);
      }
    }
  }

  /** Whether every later change, a delete too, has a higher version than its row. */
  public void avoidTies(boolean avoid) {
    avoidsTies = avoid;
  }

  public boolean has(int key) {
    return table.containsKey(key);
  }

  /** The source row of {@code key} as {@link Session#rows} shows it, padded if there is none. */
  public String valuesOf(int key) {
    Live row = table.get(key);
    return row == null ? "null, null" : row.value + ", " + row.version;
  }

  public void change(int times) {
    for (int i = 0; i < times; i++) {
      changeOne(random.nextInt(keys));
      if (!late.isEmpty() && random.nextInt(12) == 0) {
        deliver(late.remove(random.nextInt(late.size())));
      }
      if (random.nextInt(40) == 0) {
        int from = Math.max(0, delivered.size() - random.nextInt(80));
        delivered.subList(from, delivered.size()).forEach(e -> e.rows.forEach(script::add));
      }
    }
  }

  /** Delivers what is still held back, after which the stream adds up to the table. */
  public void deliverLate() {
    Collections.shuffle(late, random);
    late.forEach(this::deliver);
    late.clear();
  }

  private void changeOne(int key) {
    Live old = table.get(key);
    boolean tie = old != null && random.nextInt(3) == 0 && !avoidsTies;
    // An arrival group must ignore its marker's order, so that is random.
    long next = byArrival ? random.nextInt(100) : tie ? old.version : ++version;
    Live now =
        new Live(random.nextInt(5) == 0 ? null : "v".repeat(random.nextInt(20)) + next, next);
    List<Row> rows = new ArrayList<>();
    if (old != null && random.nextInt(5) < 2) {
      table.remove(key);
      rows.add(
          byArrival
              ? Row.ofKind(RowKind.DELETE, key, null, null)
              : Row.ofKind(RowKind.DELETE, key, old.value, next));
    } else {
      table.put(key, now);
      if (old != null && !byArrival) {
        rows.add(Row.ofKind(RowKind.UPDATE_BEFORE, key, old.value, old.version));
      }
      rows.add(
          Row.ofKind(old == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, key, now.value, next));
    }
    if (tie) {
      late.stream().filter(event -> event.key == key).forEach(this::deliver);
      late.removeIf(event -> event.key == key);
    }
    Event event = new Event(key, rows);
    if (!byArrival && random.nextInt(5) == 0) {
      late.add(event);
    } else {
      deliver(event);
    }
  }

  private void deliver(Event event) {
    delivered.add(event);
    event.rows.forEach(script::add);
  }
}
