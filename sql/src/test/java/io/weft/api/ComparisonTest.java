package io.weft.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Differences.Found;
import io.weft.sql.testing.Lake;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ComparisonTest {
  @RegisterExtension final Lake lake = new Lake();

  private Comparison compare(String expected, String actual) {
    TableEnvironment tables = lake.session("weft-paimon", RuntimeExecutionMode.BATCH, 2).tables();
    return Comparison.of(tables.sqlQuery(expected), tables.sqlQuery(actual));
  }

  @Test
  void reportsEachKindOfDifferenceWithSamples() {
    Differences found =
        compare(
                "SELECT * FROM (VALUES (1, 'a', 1.5), (2, 'b', 2), (3, 'c', 3), (4, 'd', 4), (5, 'e', 5), (6, 'f', 6), (7, 'g', 7)) t(id, `whole`, n)",
                "SELECT * FROM (VALUES (1.50, CAST(1 AS BIGINT), 'a'), (2, 2, 'b '), (3.01, 3, CAST(NULL AS STRING)), (4, 4, 'x'), (6, 6, 'f'), (6, 6, 'f'), (8, 8, 'h')) t(n, id, `whole`)")
            .by("id")
            .samples(2)
            .run();

    assertThat(found)
        .isEqualTo(
            new Differences(
                8,
                new Found(2, List.of("id=5", "id=7")),
                new Found(1, List.of("id=8")),
                new Found(1, List.of("id=6: 1 expected, 2 actual")),
                Map.of(
                    "whole",
                        new Found(
                            3,
                            List.of(
                                "id=2: expected 'b', actual 'b '",
                                "id=3: expected 'c', actual NULL")),
                    "n", new Found(1, List.of("id=3: expected 3.00, actual 3.01")))));
    assertThat(found.isEmpty()).isFalse();
  }

  @Test
  void nullsNaNsAndNestedValuesEqualThemselvesAndSoDoEmptyTables() {
    String rows =
        """
        SELECT k, 'x' AS k2, CAST('NaN' AS DOUBLE) AS x, ARRAY[X'01'] AS a, MAP['m', ARRAY[k]] AS m, ROW(k, 'r') AS r, TIMESTAMP '2020-01-01 00:00:00' AS t
        FROM (VALUES (1), (CAST(NULL AS INT))) v(k)
        """;

    assertThat(compare(rows, rows).by("k", "k2").run()).hasToString("All 2 rows are equal.");
    assertThat(compare(rows, rows.replace("X'01'", "X'02'")).by("k").run().columns())
        .containsOnlyKeys("a");
    assertThat(compare(rows + " WHERE k > 5", rows + " WHERE k > 5").by("k").run())
        .hasToString("All 0 rows are equal.");
  }

  @Test
  void refusesWhatCannotBeCompared() {
    Table streaming = lake.streaming(1).tables().sqlQuery("SELECT 1 AS id");

    assertThatThrownBy(compare("SELECT 1 AS id", "SELECT 1 AS id")::run)
        .hasMessageContaining("Cannot compare by the key []");
    assertThatThrownBy(compare("SELECT 1 AS id", "SELECT 1 AS id, 2 AS v").by("id")::run)
        .hasMessageContaining("the columns [id] with [id, v]");
    assertThatThrownBy(compare("SELECT 1 AS id", "SELECT TRUE AS id").by("id")::run)
        .hasMessageContaining("Cannot compare column `id`");
    assertThatThrownBy(Comparison.of(streaming, streaming).by("id")::run)
        .hasMessageContaining("batch mode");
  }
}
