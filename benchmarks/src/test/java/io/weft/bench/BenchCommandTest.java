package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command's options, and the matrix. */
class BenchCommandTest {
  private final TinyBench bench = new TinyBench();

  @Test
  void aRowOfTheMatrixReachesThePage(@TempDir Path docs) throws IOException {
    Path page =
        Files.writeString(
            docs.resolve("performance.md"), PerformancePage.BEGIN + PerformancePage.END);
    String trial = " -- --rows 1000 --warmups 0 --runs 1 --contenders weft,paimon-memory";

    assertThat(bench.run("matrix --only lookup-small --docs " + docs + trial))
        .as("%s", bench.err())
        .isZero();
    assertThat(page)
        .content()
        .contains(
            "| first result |",
            "| `paimon-memory` |",
            "`bin/weft bench lookup" + trial.substring(3) + "`");
  }

  @Test
  void aKeptTableIsWrittenOnce(@TempDir Path warehouse) throws IOException {
    bench.assertRuns("large --warehouse " + warehouse);
    bench.assertRuns("large --max-probes 300 --warehouse " + warehouse);

    assertThat(bench.out()).contains("300 uniform probes", " resident |", "MiB: not tried.");
    try (Stream<Path> files = Files.walk(warehouse)) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .containsOnlyOnce("snapshot-1")
          .doesNotContain("snapshot-2");
    }
  }

  @Test
  void runsOnlyTheChosenContenders() {
    bench.assertRuns("bursty --contenders weft --keys string --parallelism 2 --object-reuse false");

    assertThat(bench.out())
        .contains("| weft ", "CPU, against the regular join: not measured")
        .doesNotContain("| floor ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lookups                  | Cannot run workload lookups. Choose from lookup, spill,
          lookup --contenders join | Cannot run contender join. Choose from floor, weft, paimon-auto,
          large --keys string      | Cannot run large with STRING keys and UNIFORM probes. Leave out
          refresh --parallelism 2  | Cannot run refresh with --parallelism 2. It times one subtask
          sums --api function      | Cannot run sums with --api FUNCTION. Choose from [SQL, STREAM].
          sums --cache full        | Cannot run sums with --cache. Leave the option out.
          matrix --only nothing    | Cannot run row nothing. See the names with --list.
          matrix --docs nowhere    | Cannot write the results to nowhere
          --misses 101             | Cannot use --misses 101. Give a value from 0 to 100.
          """)
  void refusesBadParameters(String arguments, String message) {
    assertThat(bench.run(arguments)).isOne();
    assertThat(bench.err()).startsWith(message);
  }
}
