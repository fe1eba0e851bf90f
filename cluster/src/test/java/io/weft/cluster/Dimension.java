package io.weft.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.function.RunnableWithException;

/**
 * A dimension table that changes at random, and the model of it. A row's city never changes, and
 * even keys are never deleted, so a lookup of such a key's city has one right answer at any time.
 */
final class Dimension {
  static final String COLUMNS =
      "id INT PRIMARY KEY NOT ENFORCED, city STRING, credit INT, note STRING";
  static final int KEYS = 12_000;
  static final int CITIES = 7;
  private static final int HOT_KEYS = 100;

  /** A row whose note is its credit, padded with spaces to this length. */
  record Row(int id, int credit, int noteLength) {
    String note() {
      String digits = Integer.toString(credit);
      return digits + " ".repeat(noteLength - digits.length());
    }
  }

  private final String table;
  private final int noteLength;
  private final Store store;
  private final Random random;
  private final Map<Integer, Row> rows = new HashMap<>();
  private int credit;

  Dimension(String table, int noteLength, Store store, Random random) {
    this.table = table;
    this.noteLength = noteLength;
    this.store = store;
    this.random = random;
  }

  static String cityOf(int id) {
    return "city " + id % CITIES;
  }

  static int lastingKey(Random random) {
    return 2 * random.nextInt(KEYS / 2);
  }

  /** Half of these are among a few, which so are changed while a partial cache holds them. */
  static int anyKey(Random random) {
    return random.nextInt(random.nextBoolean() ? KEYS : HOT_KEYS);
  }

  Optional<Row> find(int id) {
    return Optional.ofNullable(rows.get(id));
  }

  /** Commits about this many changes, and returns their keys. */
  Set<Integer> change(int count) throws Exception {
    Set<Integer> keys =
        Stream.generate(() -> anyKey(random))
            .limit(count)
            .collect(Collectors.toCollection(TreeSet::new));
    List<Row> written = new ArrayList<>();
    List<Integer> deleted = new ArrayList<>();
    for (int id : keys) {
      if (id % 2 == 1 && random.nextInt(3) == 0) {
        rows.remove(id);
        deleted.add(id);
      } else {
        written.add(renew(id));
      }
    }
    store.write(table, written, deleted);
    return keys;
  }

  /** Replaces every row, so that caches must load the table again. */
  void overwrite(RunnableWithException beforeCommit) throws Exception {
    store.overwrite(table, IntStream.range(0, KEYS).mapToObj(this::renew).toList(), beforeCommit);
  }

  private Row renew(int id) {
    Row row = new Row(id, ++credit, noteLength);
    rows.put(id, row);
    return row;
  }
}
