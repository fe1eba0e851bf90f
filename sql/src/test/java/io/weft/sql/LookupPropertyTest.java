package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random changes to a real table, under random filters, keys and budgets, against a map. */
class LookupPropertyTest {
  private static final int IDS = 400;
  private static final int GROUPS = 40;
  private static final int PROBES = 50;

  /** Makes the table larger than the smallest memory budget. */
  private static final String PADDING = "x".repeat(20_000);

  private static final List<String> CACHES =
      List.of(
          "'weft.cache' = 'full'",
          "'weft.cache' = 'full', 'weft.cache.memory' = '6 mb'",
          "'weft.cache' = 'partial', 'weft.cache.memory' = '4 mb'");

  @RegisterExtension final Lake lake = new Lake();

  record Item(int id, int grp, int score) {}

  /** A lookup by id or group, of the rows with a score below a bound. */
  record Branch(int number, boolean byId, int bound, String cache, boolean shuffle) {
    String sql() {
      return """
      SELECT /*+ LOOKUP('table' = 'd', 'shuffle' = '%s') */
        f.round_, %d, f.k, d.id, d.score + CHAR_LENGTH(d.padding)
      FROM facts f LEFT JOIN dim /*+ OPTIONS(%s) */ FOR SYSTEM_TIME AS OF f.pt d
      ON f.k = d.%s AND d.score < %d
      """
          .formatted(shuffle, number, cache, byId ? "id" : "grp", bound);
    }

    List<String> answer(int key, Map<Integer, Item> model) {
      List<String> rows =
          model.values().stream()
              .filter(item -> (byId ? item.id : item.grp) == key && item.score < bound)
              .map(item -> item.id + ", " + (item.score + PADDING.length()))
              .toList();
      return (rows.isEmpty() ? List.of("null, null") : rows)
          .stream().map(row -> number + ", " + key + ", " + row).toList();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1 | 'bucket' = '3', 'target-file-size' = '4 kb'
          2 | 'bucket' = '-1', 'merge-engine' = 'partial-update', 'partial-update.remove-record-on-delete' = 'true'
          """)
  void everyLookupEndsWithTheMapsAnswer(long seed, String options) {
    Random random = new Random(seed);
    String columns = "id INT PRIMARY KEY NOT ENFORCED, grp INT, score INT, padding STRING";
    Session writing = lake.streaming(1);
    writing.execute(
        "CREATE TABLE dim (%s) WITH (%s, 'num-sorted-run.compaction-trigger' = '2')"
            .formatted(columns, options));
    Script changes = writing.script("changes", columns, Script.Mode.CDC);
    Job writer = writing.start("INSERT INTO dim SELECT * FROM changes");
    List<Branch> branches =
        IntStream.range(0, 2 * CACHES.size())
            .mapToObj(n ->
                new Branch(
                    n,
                    n % 2 == 0,
                    50 + 8 * n + random.nextInt(8),
                    CACHES.get(n / 2),
                    random.nextBoolean()))
            .toList();
    Session reading = lake.streaming(2);
    Script facts =
        reading.script("facts", "round_ INT, k INT, pt AS PROCTIME()", Script.Mode.INSERTS);
    Changes joined =
        reading.stream(
            branches.stream().map(Branch::sql).collect(Collectors.joining(" UNION ALL ")));
    Map<Integer, Item> model = new HashMap<>();
    int[] round = {0};

    for (int commit = 0; commit < 4; commit++) {
      for (int i = 0; i < (commit == 0 ? 2 * IDS : IDS / 4); i++) {
        Item item = new Item(random.nextInt(IDS), random.nextInt(GROUPS), random.nextInt(100));
        if (random.nextInt(5) == 0) {
          model.remove(item.id);
          changes.delete(item.id, null, null, null);
        } else {
          model.put(item.id, item);
          changes.insert(item.id, item.grp, item.score, PADDING);
        }
      }
      writer.commit(changes);
      List<String> expected = new ArrayList<>();
      for (int key = 0; key < PROBES; key++) {
        for (Branch branch : branches) {
          expected.addAll(branch.answer(key, model));
        }
      }
      expected.sort(null);
      joined.job().await(() -> probe(round[0]++, facts, joined, branches.size()).equals(expected));
    }
    assertThat(joined.job().restarts()).isZero();
  }

  /** Probes every key once, and returns the sorted rows when each lookup has answered each. */
  private static List<String> probe(int round, Script facts, Changes joined, int branches) {
    IntStream.range(0, PROBES).forEach(key -> facts.insert(round, key));
    joined
        .job()
        .await(() ->
            joined.rows().stream()
                    .filter(row -> row.getField(0).equals(round))
                    .map(row -> List.of(row.getField(1), row.getField(2)))
                    .distinct()
                    .count()
                == (long) branches * PROBES);
    return joined.rows().stream()
        .filter(row -> row.getField(0).equals(round))
        .map(row -> Changes.values(row).replaceFirst("^\\d+, ", ""))
        .sorted()
        .toList();
  }
}
