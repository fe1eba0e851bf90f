package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rows name what exists, slow settings drop out, and the page keeps what it should. */
class MatrixTest {
  @TempDir Path docs;

  @Test
  void everyLineHasItsFigureAndBothSides() {
    for (MatrixRow row : Matrix.ROWS) {
      Workload workload = RowRun.configure(row).workload();
      List<Result> results = workload.contenders().stream().map(Result::new).toList();
      assertThat(Matrix.ROWS).filteredOn(other -> other.name().startsWith(row.name())).hasSize(1);
      for (MatrixRow.Line line : row.lines()) {
        assertThat(Report.figure(workload, line.figure()).name()).isEqualTo(line.figure());
        assertThat(results).as("%s", row).anyMatch(line::isOurs).anyMatch(r -> r.isOn(line.peer()));
      }
    }
  }

  @Test
  void onlyASettingFarBehindItsOwnSideDropsOut() {
    MatrixRow row =
        new MatrixRow(
            "row", "", "bursty", false, List.of(new MatrixRow.Line("weft", "wall", "Peer", 2)));
    List<Result> results =
        List.of(
            warm("weft", Contender.WEFT, 1),
            warm("best", "Peer", 10),
            warm("near", "Peer", 15),
            warm("far", "Peer", 16));

    assertThat(row.shortlist(RowRun.configure(row).workload(), results))
        .extracting(result -> result.contender().name())
        .containsExactly("weft", "best", "near");
  }

  @Test
  void aRerunReplacesOnlyItsRowAndLossesComeFirst() throws IOException {
    Path file = docs.resolve("performance.md");
    Files.writeString(
        file, "Before\n" + PerformancePage.BEGIN + "old" + PerformancePage.END + "\nAfter");
    PerformancePage page = new PerformancePage(docs);
    page.put("lookup-dense", List.of(score("lookup-dense", 7)));
    page.put("lookup-zipf", List.of(score("lookup-zipf", 3)));
    page.put("lookup-zipf", List.of(score("lookup-zipf", 0.5)));
    page.put("mariadb", List.of(score("mariadb", Double.NaN)));

    assertThat(page.scores())
        .containsExactly(
            score("lookup-dense", 7), score("lookup-zipf", 0.5), score("mariadb", Double.NaN));
    assertThat(file)
        .content()
        .startsWith("Before\n")
        .endsWith("\nAfter")
        .doesNotContain("old", "**3x**")
        .containsSubsequence(
            "1 of 3 lines",
            "Not measured: `lookup-base`",
            "**0.5x**",
            "2x: missed",
            "**7x**",
            "2x: met",
            "lost in noise");
    assertThat(docs.resolve("performance.svg"))
        .content()
        .containsSubsequence("A &amp; \"B\", C", ">7x<", ">0.5x<");
  }

  private static Score score(String row, double ratio) {
    return new Score(
        row,
        "A & \"B\", C",
        "wall",
        "weft",
        "1 s",
        "peer",
        "2 s",
        ratio,
        2,
        "1 % / 2 %",
        "bench",
        "a machine");
  }

  private static Result warm(String name, String side, int seconds) {
    Job.Cost cost = new Job.Cost(0, Duration.ofSeconds(seconds), Duration.ZERO, 0, 0);
    Sample sample = new Sample(cost, null, new Tally(List.of()), Map.of());
    return new Result(new Contender(name, side, null), List.of(sample), List.of());
  }
}
