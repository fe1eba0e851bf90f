package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.bench.PacedProbes.Phase;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.junit.jupiter.api.Test;

/** Stands in for the join, to give answers that no contender should. */
class PacedProbesTest {
  private final Settings settings = dense();
  private final Dimension dimension = new Dimension(settings, 1);
  private final int[] probes = {7, 8, 9};
  private final Map<String, Double> notes = new HashMap<>();
  private final PacedProbes paced =
      new PacedProbes(
          settings,
          dimension,
          probes,
          (figure, value) -> notes.put(figure.name(), value),
          List.of(phase("quiet", 0), phase("commit", 1)));

  @Test
  void aPhaseLastsUntilTheNewVersionIsSeen() {
    int[] old = {0};
    run(key -> notes.isEmpty() || old[0]++ < 1500 ? 0 : 1);

    assertThat(paced.closingAnswers().checksum())
        .isEqualTo(dimension.checksum(probes, 3, false, 1));
    assertThat(notes).containsKeys("commit p99.9", "commit gap");
  }

  @Test
  void aVersionThatIsNeitherOldNorNewFailsTheRun() {
    assertThatThrownBy(() -> run(key -> notes.isEmpty() || key != 8 ? 0 : 2))
        .hasMessage(
            "Cannot accept the answer for key number 8 in the commit phase: it is neither old nor new.");
  }

  private static Settings dense() {
    Settings dense = new Settings();
    dense.keys = KeyType.DENSE;
    return dense;
  }

  private static Phase phase(String name, int version) {
    return new Phase(new Delays(name), Duration.ZERO, () -> {}, key -> version);
  }

  private void run(IntUnaryOperator versions) {
    InputStatus status;
    do {
      status = paced.poll(probe -> paced.accept(join(probe, versions)));
    } while (status != InputStatus.END_OF_INPUT);
    paced.finish();
  }

  private RowData join(RowData probe, IntUnaryOperator versions) {
    int key = (int) probe.getLong(0);
    return new JoinedRowData(
        dimension.answer(key, key, versions.applyAsInt(key)).get(0),
        ProjectedRowData.from(new int[] {1, 2}).replaceRow(probe));
  }
}
