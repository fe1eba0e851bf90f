package io.weft.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import io.weft.postgres.hologres.StandIn;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.RandomStream;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random change streams give a naive join's answer, in a scan and in the folded changelog. */
class JoinPropertyTest {

  static final int KEYS = 60;
  private static final int ROUNDS = 6;
  private static final List<String> JOINS = List.of("inner", "left", "full");

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);
  @RegisterExtension final Lake lake = new Lake();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1 | 2 | false | "'bucket' = '2', 'write-only' = 'true'"
          2 | 3 | true  | "'changelog-producer' = 'none', 'read.batch-size' = '3', 'dynamic-bucket.target-row-num' = '20'"
          3 | 4 | true  | "'changelog-producer' = 'lookup', 'bucket' = '3', 'read.batch-size' = '3', 'deletion-vectors.enabled' = 'true'"
          """)
  void equalsNaiveJoin(long seed, int count, boolean streamed, String options) {
    check(seed, count, streamed, table -> options, lake::compact);
  }

  @ParameterizedTest
  @CsvSource({"4, 2, false", "5, 4, true"})
  void equalsNaiveJoinOnPostgres(long seed, int count, boolean streamed) {
    check(
        seed,
        count,
        streamed,
        table -> db.options(table) + ", 'weft.create-table' = 'true'",
        table -> db.execute("VACUUM " + table));
  }

  @Test
  void equalsNaiveJoinWithHologresStatements() {
    hologres.release("2.0.0");
    check(
        6,
        3,
        false,
        table -> hologres.options(table) + ", 'weft.create-table' = 'true'",
        table -> db.execute("VACUUM " + table));
  }

  private void check(
      long seed,
      int count,
      boolean streamed,
      UnaryOperator<String> options,
      Consumer<String> compact) {
    Random random = new Random(seed);
    Session writer = lake.streaming(2).restarting();
    List<RandomStream> streams = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      streams.add(new RandomStream(writer, "s" + i, /* byArrival= */ i == 2, KEYS, random));
    }
    List<String> inserts = new ArrayList<>();
    for (String join : JOINS) {
      lake.create(writer, ddl(join, streams, options.apply("t_" + join)));
      streams.forEach(stream -> inserts.add(stream.insertInto("t_" + join)));
    }
    Job job = writer.start(inserts.toArray(String[]::new));
    Script[] scripts = streams.stream().map(RandomStream::script).toArray(Script[]::new);
    Map<String, Changes> changelogs = new LinkedHashMap<>();

    for (int round = 0; round < ROUNDS; round++) {
      streams.forEach(stream -> stream.change(100));
      if (round == 2) {
        scripts[random.nextInt(count)].failOnce();
      }
      if (round == ROUNDS - 1) {
        streams.forEach(RandomStream::deliverLate);
      }
      job.commit(scripts);
      if (streamed && round == 0) {
        Session reader = lake.streaming(2).restarting();
        reader.set("execution.checkpointing.interval", "100 ms");
        JOINS.forEach(join -> changelogs.put(join, reader.stream("SELECT * FROM t_" + join)));
      } else if (streamed && round == 3) {
        changelogs.values().forEach(changes -> changes.await(1));
        changelogs.get("left").failOnce();
      } else if (!streamed && round == 3) {
        JOINS.forEach(join -> compact.accept("t_" + join));
      }
    }

    assertThat(job.restarts()).isPositive();
    for (String join : JOINS) {
      List<String> expected = naiveJoin(join, streams);
      assertThat(expected).isNotEmpty().hasSizeLessThanOrEqualTo(KEYS);
      assertThat(lake.batch().rows("SELECT * FROM t_" + join))
          .as(join)
          .containsExactlyInAnyOrderElementsOf(expected);
      if (streamed) {
        Changes changes = changelogs.get(join);
        changes.job().await(() -> new HashSet<>(changes.fold()).equals(new HashSet<>(expected)));
        assertThat(changes.fold()).as(join).containsExactlyInAnyOrderElementsOf(expected);
      }
    }
    if (streamed) {
      assertThat(changelogs.get("left").job().restarts()).isPositive();
    }
  }

  static String ddl(String join, List<RandomStream> streams, String options) {
    // The small buffer makes several flushes per checkpoint.
    return """
    CREATE TABLE t_%s (id INT PRIMARY KEY NOT ENFORCED, %s)
    WITH ('weft.join' = '%s', 'weft.sink.buffer-size' = '2 kb', %s, %s)
    """
        .formatted(
            join,
            streams.stream().map(RandomStream::columns).collect(joining(", ")),
            join,
            streams.stream().map(RandomStream::groupOption).collect(joining(", ")),
            options);
  }

  static List<String> naiveJoin(String join, List<RandomStream> streams) {
    IntPredicate shown =
        switch (join) {
          case "inner" -> key -> streams.stream().allMatch(stream -> stream.has(key));
          case "left" -> streams.get(0)::has;
          default -> key -> streams.stream().anyMatch(stream -> stream.has(key));
        };
    return IntStream.range(0, KEYS)
        .filter(shown)
        .mapToObj(
            key -> key + ", " + streams.stream().map(s -> s.valuesOf(key)).collect(joining(", ")))
        .toList();
  }
}
