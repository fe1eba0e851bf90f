package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The workloads of Paimon's wide tables and their changelog. */
class WriteBenchTest {
  private final TinyBench bench = new TinyBench();

  @Test
  void bothSidesAddUpTheSameSums() {
    bench.assertRuns("sums --api stream --contenders weft,paimon-local-merge");

    assertThat(bench.out()).contains("with sums", "partial update (paimon-local-merge)");
  }

  @Test
  void everyMergeGivesTheRightAnswer() {
    bench.assertRuns("scattered --contenders floor,weft,paimon-partial,join");

    assertThat(bench.out())
        .contains("| floor ", "| weft ", "| paimon-partial ")
        .contains("| join ", "target under 1 MB: met");
  }

  @Test
  void bothWidthsHandOverTheLastUpdates() {
    bench.assertRuns("hand-over");

    assertThat(bench.out())
        .contains("| floor ", "| 10-columns ", "| 200-columns ", "object reuse off")
        .contains("own CPU, against 10 columns")
        .doesNotContain("not measured");
  }

  @Test
  void everyMergeOfTenStreamsGivesTheRightAnswer() {
    bench.assertRuns("ten-streams --contenders weft,paimon-partial,multi-join", 200);

    assertThat(bench.out())
        .contains("10 streams of 200 updates into 200 columns")
        .contains("against the multi-join (multi-join)", "partial update (paimon-partial)");
  }

  @Test
  void everyLoadOfLineitemGivesTheRightAnswer() {
    bench.assertRuns("lineitem --parallelism 1");

    assertThat(bench.out())
        .contains("| floor ", " rows a minute |", "wall, against Paimon (paimon)");
  }

  @Test
  void everyChangelogGivesTheRightTotals() {
    bench.assertRuns(
        "changelog --api stream --commits 2 --contenders weft,normalize,lookup-unbatched");

    assertThat(bench.out())
        .containsPattern("CPU, against ChangelogNormalize \\(normalize.*; target 3.0x")
        .containsPattern("CPU of both, against the lookup producer .*; target 1.5x")
        .contains("target under 1 MB: met")
        .doesNotContain("not measured");
  }
}
