package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The workloads that look up in Paimon or in files. */
class LookupBenchTest {
  private final TinyBench bench = new TinyBench();

  @Test
  void everyLookupGivesTheRightAnswer() {
    bench.assertRuns("lookup --keys composite --probes zipf --misses 50 --columns 5");

    assertThat(bench.out())
        .contains("| floor ", "| weft ", "| paimon-auto ", "| paimon-full ", "| paimon-memory ")
        .containsPattern("wall, against Paimon \\(paimon-.*x; target 2.5x: (met|MISSED)")
        .containsPattern("first result, against Paimon's FULL \\(paimon-full\\).*; target 2.0x");
  }

  @Test
  void eachInterfaceHasItsOwnFloor() {
    bench.assertRuns(
        "lookup --api function,stream --misses 50 --contenders floor-function,floor-stream,weft-function,weft-stream");

    assertThat(bench.out())
        .contains("| floor-function ", "| floor-stream ")
        .containsPattern("weft-function .* ns .* B ")
        .containsPattern("weft-stream .* ns .* B ");
  }

  @Test
  void everyPublicQueryGivesTheRightAnswer() {
    bench.assertRuns("nexmark-q13 nexmark-q20 tpch-star --contenders weft");
    bench.assertRuns("nexmark-csv");

    assertThat(bench.out())
        .contains(
            "## Nexmark q13:", "## Nexmark q20", "## TPC-H lineitem", "CSV lookup (flink-csv)");
  }

  @Test
  void aTableTooSmallToSpillGetsNoVerdict() {
    bench.assertRuns("spill --probes zipf --contenders weft,paimon-auto,paimon-full");

    assertThat(bench.out())
        .contains("| weft ", "| paimon-auto ", "| paimon-full ", " mapped |")
        .contains("No verdict: a table of 10x the least budget takes --rows 748983")
        .doesNotContain("; target");
  }

  @Test
  void everyNonKeyLookupGivesTheRightAnswer() {
    bench.assertRuns("non-key --misses 20");

    assertThat(bench.out())
        .contains("1,250 uniform probes", "| floor ", "| weft ")
        .contains("against Paimon's MEMORY", "against Paimon's FULL")
        .doesNotContain("not measured");
  }

  @Test
  void weighsFourSlotsBesideOne() {
    bench.assertRuns("slots");

    assertThat(bench.out())
        .contains("| weft-1-slot ", "| weft-4-slots ", "heap held, against one slot")
        .doesNotContain("not measured");
  }

  @Test
  void everyRefreshEndsOnTheNewRows() {
    bench.assertRuns("refresh --window 150 --contenders weft,paimon-full-async");

    assertThat(bench.out())
        .contains("| weft ", "| paimon-full-async ")
        .containsPattern("commit p99.9, against Paimon \\(paimon-")
        .containsPattern("overwrite gap, against Paimon \\(paimon-");
  }

  @Test
  void everyEarlyFactMeetsItsRow() {
    bench.assertRuns("early --delay 200 --window 200 --contenders weft-none,weft,paimon-2000");

    assertThat(bench.out())
        .containsPattern("weft: per fact, against no early facts .*; target 0.8x")
        .containsPattern("weft: per fact, against Paimon \\(paimon-2000.*; target 10.0x");
  }

  @Test
  void everyPermanentMissIsPadded() {
    bench.assertRuns("misses --delay 100 --window 200 --contenders no-hint,capacity-unordered");

    assertThat(bench.out()).contains("per fact, against Flink's defaults (no-hint)");
  }

  @Test
  void everyRetractionCancelsItsInsert() {
    bench.assertRuns(
        "retractions --keys composite --contenders weft-stream,weft-table,paimon-memory");

    assertThat(bench.out())
        .contains("7,100 changes to 1,000 facts")
        .containsPattern("weft-stream: per change, against Paimon .*; target 2.0x")
        .containsPattern("weft-table: per change, against Paimon .*; target 2.0x");
  }
}
