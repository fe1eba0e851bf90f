package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs every contender once at a tiny size. The command itself checks each plan and answer. */
class BenchCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void everyLookupGivesTheRightAnswer() {
    assertRuns("lookup --keys composite --probes zipf --misses 50 --columns 5");

    assertThat(out.toString())
        .contains("| floor ", "| weft ", "| paimon-auto ", "| paimon-full ", "| paimon-memory ")
        .containsPattern("wall, against Paimon \\(paimon-.*x; target 2.5x: (met|MISSED)");
  }

  @Test
  void everyMergeGivesTheRightAnswer() {
    assertRuns("scattered");

    assertThat(out.toString())
        .contains("| floor ", "| weft ", "| paimon-partial ", "| paimon-local-merge ")
        .contains("| join ", "| join-mini-batch ", "target under 1 MB: met");
  }

  @Test
  void runsOnlyTheChosenContenders() {
    assertRuns("bursty --contenders weft --keys string --parallelism 2 --object-reuse false");

    assertThat(out.toString())
        .contains("| weft ", "CPU, against the regular join: not measured")
        .doesNotContain("| floor ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lookups                  | Cannot run workload lookups. Choose from lookup, scattered,
          lookup --contenders join | Cannot run contender join. Choose from floor, weft, paimon-auto,
          --misses 101             | Cannot use --misses 101. Give a value from 0 to 100.
          """)
  void refusesBadParameters(String arguments, String message) {
    assertThat(bench(arguments)).isOne();
    assertThat(err.toString()).startsWith(message);
  }

  private void assertRuns(String arguments) {
    assertThat(bench(arguments + " --rows 1000 --warmups 0 --runs 1")).as("%s", err).isZero();
  }

  private int bench(String arguments) {
    return Weft.commandLine(List.of(new BenchCommand()))
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(("bench " + arguments).split(" "));
  }
}
