package io.weft.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * A table that changes at random, and its Debezium stream, which has updates, deletes, late events
 * and ties. As a wide table asks, changes that can overtake each other have different versions.
 */
final class ChangeStream {
  static final String COLUMNS = "id INT, customer INT, amount INT, ver INT";
  private static final int KEYS = 2_000;

  record Row(int id, int customer, int amount, int version) {
    String json() {
      return "{\"id\":%d,\"customer\":%d,\"amount\":%d,\"ver\":%d}"
          .formatted(id, customer, amount, version);
    }
  }

  final Mailbox mailbox;
  private final Random random;
  private final Map<Integer, Row> rows = new TreeMap<>();
  private final List<String> late = new ArrayList<>();
  private int events;

  ChangeStream(Path home, Random random) throws IOException {
    this.mailbox = new Mailbox(home);
    this.random = random;
  }

  /** The table as it is now, by key. */
  Map<Integer, Row> rows() {
    return rows;
  }

  /** Makes changes, and sends most of them in one file, with some that were held back before. */
  void change(int count) throws IOException {
    List<String> file = new ArrayList<>();
    Set<Integer> lastChangedHere = new HashSet<>();
    for (int i = 0; i < count; i++) {
      int id = random.nextInt(random.nextBoolean() ? KEYS : KEYS / 50);
      boolean tie = lastChangedHere.remove(id) && rows.containsKey(id) && random.nextInt(3) == 0;
      String event = change(id, tie);
      if (!tie && random.nextInt(6) == 0) {
        late.add(event);
      } else {
        file.add(event);
        lastChangedHere.add(id);
      }
      if (!late.isEmpty() && random.nextInt(12) == 0) {
        file.add(late.remove(random.nextInt(late.size())));
      }
    }
    mailbox.send(file);
  }

  /** Sends what is still held back, after which the stream adds up to the table. */
  void sendLate() throws IOException {
    Collections.shuffle(late, random);
    mailbox.send(late);
    late.clear();
  }

  private String change(int id, boolean tie) {
    Row old = rows.get(id);
    events++;
    int version = tie ? old.version : events;
    if (old != null && random.nextInt(4) == 0) {
      rows.remove(id);
      return event("d", new Row(id, old.customer, old.amount, version).json(), "null");
    }
    Row now = new Row(id, Dimension.lastingKey(random), 1 + random.nextInt(9_999), version);
    rows.put(id, now);
    return old == null ? event("c", "null", now.json()) : event("u", old.json(), now.json());
  }

  private String event(String operation, String before, String after) {
    return "{\"n\":%d,\"op\":\"%s\",\"before\":%s,\"after\":%s}"
        .formatted(events, operation, before, after);
  }

  /** The statements of a batch view that works out the table from all the events that were sent. */
  List<String> batchView(String name) {
    return List.of(
        "CREATE TEMPORARY TABLE %s_events (n INT, op STRING, `before` ROW<%s>, `after` ROW<%2$s>) WITH (%s)"
            .formatted(name, COLUMNS, mailbox.batchOptions("json")),
        """
        CREATE TEMPORARY VIEW %s AS SELECT e.`after`.id, e.`after`.customer, e.`after`.amount, e.`after`.ver FROM (
          SELECT *, ROW_NUMBER() OVER (PARTITION BY COALESCE(`after`.id, `before`.id) ORDER BY n DESC) AS age FROM %1$s_events
        ) AS e WHERE age = 1 AND op <> 'd'\
        """
            .formatted(name));
  }
}
