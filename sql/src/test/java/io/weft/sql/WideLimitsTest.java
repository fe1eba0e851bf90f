package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The sizes of docs/limits.md with {@code -Dweft.limits=true}, and smaller ones without. */
class WideLimitsTest {

  private static final boolean FULL = Boolean.getBoolean("weft.limits");
  private static final int GROUPS = FULL ? 100 : 10;
  private static final int COLUMNS_PER_GROUP = 20;
  private static final int SEQUENCES = 16;
  private static final int ROW_BYTES = (FULL ? 64 : 2) << 20;
  private static final int KEY_BYTES = FULL ? 1 << 20 : 100_000;

  private static final String TEXTS =
      """
      CREATE TABLE t (id STRING PRIMARY KEY NOT ENFORCED, body STRING, ver INT, other INT)
      WITH ('weft.join' = 'full', 'bucket' = '1', 'fields.ver.sequence-group' = 'body',
        'fields.other.sequence-group' = '' %s)
      """;
  private static final String INSERT_TEXTS = "INSERT INTO t (id, body, ver) SELECT * FROM texts";

  @RegisterExtension final Lake lake = new Lake();

  /** The first group is ordered by many columns, of which only the last differs. */
  @Test
  void manyColumnsGroupsAndSequences() {
    int columns = GROUPS * COLUMNS_PER_GROUP;
    Session sql =
        lake.streaming(1)
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, %s) WITH ('weft.join' = 'inner', 'bucket' = '1', %s)"
                    .formatted(
                        list(0, columns, c -> "c" + c + " INT"),
                        list(0, GROUPS, WideLimitsTest::groupOption)));
    Object[] first = IntStream.rangeClosed(0, columns).boxed().toArray();
    sql.script("whole", "id INT, " + list(0, columns, c -> "c" + c + " INT"), Script.Mode.INSERTS)
        .insert(first)
        .end();
    sql.execute("INSERT INTO t SELECT * FROM whole");
    Changes changes = lake.streaming(1).stream("SELECT * FROM t");
    changes.await(1);

    Object[] newer = first.clone();
    newer[SEQUENCES] = 1000;
    Object[] late = first.clone();
    late[COLUMNS_PER_GROUP] = -1;
    sql.execute(
        "INSERT INTO t (id, %s) VALUES (%s), (%s)"
            .formatted(
                list(0, COLUMNS_PER_GROUP, c -> "c" + c),
                list(0, COLUMNS_PER_GROUP + 1, c -> newer[c].toString()),
                list(0, COLUMNS_PER_GROUP + 1, c -> late[c].toString())));
    changes.await(3);
    lake.compact("t");

    List<String> expected = List.of(Changes.values(Row.of(newer)));
    assertThat(changes.fold()).isEqualTo(expected);
    assertThat(lake.batch().rows("SELECT * FROM t")).isEqualTo(expected);
  }

  @Test
  void aLargeRowAndALargeKey() {
    String body = text(ROW_BYTES);
    String key = text(KEY_BYTES);
    Session sql = lake.streaming(1).execute(TEXTS.formatted(""));
    texts(sql).insert("a", "small", 1).insert("b", body, 1).insert(key, "keyed", 1).end();
    sql.execute(INSERT_TEXTS, "INSERT INTO t (id, other) VALUES ('b', 7)");
    lake.compact("t");

    Changes changes = lake.streaming(1).stream("SELECT id, body, other FROM t");
    changes.job().await(() -> changes.rows().size() == 3);
    // AssertJ would print the texts if they differed.
    assertThat(changes.rows().stream().map(Row::hashCode))
        .containsExactlyInAnyOrder(
            Row.of("a", "small", null).hashCode(),
            Row.of("b", body, 7).hashCode(),
            Row.of(key, "keyed", null).hashCode());
  }

  @Test
  void aRowBeyondTheWriteBufferIsRefused() {
    Session sql = lake.streaming(1).execute(TEXTS.formatted(", 'write-buffer-size' = '1 mb'"));
    texts(sql).insert("a", text(1 << 20), 1).end();

    assertThatThrownBy(() -> sql.execute(INSERT_TEXTS))
        .hasStackTraceContaining("to default.t: it must fit in 'write-buffer-size'");
    assertThatThrownBy(() ->
            sql.execute(
                "INSERT INTO t /*+ OPTIONS('weft.sink.buffer-size' = '2 gb') */ (id, other) VALUES ('a', 1)"))
        .hasStackTraceContaining("Use at most");
  }

  private static Script texts(Session sql) {
    return sql.script("texts", "id STRING, body STRING, ver INT", Script.Mode.INSERTS);
  }

  private static String groupOption(int group) {
    int from = group * COLUMNS_PER_GROUP;
    int members = from + (group == 0 ? SEQUENCES : 1);
    return "'fields.%s.sequence-group' = '%s'"
        .formatted(
            list(from, members, c -> "c" + c),
            list(members, from + COLUMNS_PER_GROUP, c -> "c" + c));
  }

  private static String list(int from, int to, IntFunction<String> item) {
    return IntStream.range(from, to).mapToObj(item).collect(Collectors.joining(","));
  }

  private static String text(int length) {
    Random random = new Random(length);
    char[] letters = new char[length];
    for (int i = 0; i < length; i++) {
      letters[i] = (char) random.nextInt('a', 'z');
    }
    return new String(letters);
  }
}
