package io.weft.sql;

import static io.weft.sql.RandomTable.Trait.DELETES;
import static io.weft.sql.RandomTable.Trait.RETRACTS;
import static io.weft.sql.RandomTable.Trait.SECOND_WRITER;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Whatever the merge engine, and through compactions, overwrites, failovers and a rescale, the
 * changelog folds to Paimon's own read, and retracts only rows that it has emitted.
 */
class ChangelogPropertyTest {
  private static final long SEED = Long.getLong("weft.seed", 5);
  private static final int ROUNDS = Integer.getInteger("rounds", 10);
  private static final String PARTIAL = "'merge-engine' = 'partial-update'";
  private static final String REMOVING =
      PARTIAL + ", 'partial-update.remove-record-on-delete' = 'true'";
  private static final String SUM =
      "'merge-engine' = 'aggregation', 'fields.a.aggregate-function' = 'sum'";
  private static final String GROUPS =
      ", 'fields.v.sequence-group' = 'a', 'fields.w.sequence-group' = 'b'";
  private static final String BY_V = "'sequence.field' = 'v'";
  private static final String LOOKUP = ", 'changelog-producer' = 'lookup'";
  private static final String VECTORS = ", 'deletion-vectors.enabled' = 'true'";

  @RegisterExtension final Lake lake = new Lake();
  private final List<RandomTable> tables = new ArrayList<>();

  private void add(String name, String options, RandomTable.Trait... traits) {

    tables.add(new RandomTable(lake, lake.batch(), SEED, name, options, traits));
  }

  @AfterEach
  void closeTables() {
    IOUtils.closeAllQuietly(tables);
  }

  @Test
  void foldEqualsTheTable() throws Exception {
    add("plain", "'file.format' = 'parquet'", DELETES, SECOND_WRITER);
    add("sequenced", BY_V, DELETES);
    add("sequenced_vectors", BY_V + VECTORS, DELETES);
    add("firsts", "'merge-engine' = 'first-row'");
    add("patched", PARTIAL, SECOND_WRITER);
    add("patched_late", PARTIAL + ", " + BY_V);
    add("removed", REMOVING, DELETES, RETRACTS);
    add("grouped", PARTIAL + GROUPS + ", 'fields.a.aggregate-function' = 'sum'", DELETES);
    add("summed", SUM, DELETES, RETRACTS);
    add("listed", SUM + ", 'fields.b.aggregate-function' = 'listagg'");
    add("removed_vectors", REMOVING + VECTORS, DELETES);
    add("wide", "'weft.join' = 'left'" + GROUPS, SECOND_WRITER);
    add("looked_up", BY_V + LOOKUP, DELETES);
    add("looked_up_vectors", "'target-file-size' = '1 kb'" + LOOKUP + VECTORS, DELETES);
    add("looked_up_sum", SUM + LOOKUP, DELETES);
    add("compacted", "'changelog-producer' = 'full-compaction'", DELETES);
    String query =
        tables.stream().map(RandomTable::query).collect(Collectors.joining(" UNION ALL "));
    for (RandomTable table : tables) {
      table.fill();
    }

    Random random = new Random(SEED);
    Changes changes = lake.streaming(2).restarting().stream(query);
    for (int round = 0; round < ROUNDS; round++) {
      if (round % 5 == 2) {
        changes.failOnce();
      }
      for (RandomTable table : tables) {
        if (round == ROUNDS - 3) {
          table.overwrite(40);
        }
        table.change();
        if (random.nextInt(20) == 0) {
          changes.job().checkpoint();
        }
      }
      if (round == ROUNDS / 2) {
        changes.job().checkpoint();
        assertThat(changes.job().restarts()).isPositive();
        String savepoint = changes.job().stopWithSavepoint(lake.directory());
        Session rescaled = lake.streaming(3).restarting();
        rescaled.set("execution.state-recovery.path", savepoint).resume(query, changes);
      }
      awaitFold(changes, round);
    }
  }

  private void awaitFold(Changes changes, int round) throws IOException {
    List<String> expected = new ArrayList<>();
    for (RandomTable table : tables) {
      expected.addAll(table.rows());
    }
    Collections.sort(expected);
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> {
          changes.job().await(() -> true);
          List<String> fold = changes.fold().stream().sorted().toList();
          if (!fold.equals(expected)) {
            assertThat(differing(fold, expected)).as("round %d", round).isEmpty();
            assertThat(fold).hasSameSizeAs(expected);
          }
        });
  }

  private static List<String> differing(List<String> fold, List<String> table) {
    Set<String> folded = new HashSet<>(fold);
    Set<String> stored = new HashSet<>(table);
    return Stream.concat(
            fold.stream().filter(row -> !stored.contains(row)).map(row -> "extra " + row),
            table.stream().filter(row -> !folded.contains(row)).map(row -> "missing " + row))
        .toList();
  }
}
