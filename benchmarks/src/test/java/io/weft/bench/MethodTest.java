package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Job;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The checks can fail, the inputs are what they are called, and the arithmetic is right. */
class MethodTest {
  private final Settings settings = new Settings();

  @Test
  void oneWrongValueFailsTheRun() {
    assertThatThrownBy(() -> runCopy("k, IF(k = 7, v0 + 1, v0)", Plan.with()))
        .hasMessageStartingWith("Cannot accept the answer of copy: 10 rows with checksum");
  }

  @Test
  void aPlanThatLacksItsOperatorFailsTheRun() {
    assertThatThrownBy(() -> runCopy("k, v0", Plan.with("Join")))
        .hasMessageStartingWith("Cannot time copy: its plan has no Join.");
  }

  @Test
  void aCostlyOperatorMustBeNamed() {
    String plan = "== Optimized Execution Plan ==\nSink(upsertMaterialize=[true])\n+- LookupJoin()";

    assertThatThrownBy(() -> Plan.with("LookupJoin").check("peer", plan))
        .hasMessageStartingWith("Cannot time peer: its plan has an unexpected upsertMaterialize.");
  }

  @Test
  void comparesMediansWithTheFastestSettingOfThePeer() {
    List<Result> results =
        List.of(
            result("floor", Contender.FLOOR, 1, 1, 5),
            result("weft", Contender.WEFT, 9, 2, 1),
            result("slow", "Peer", 20, 20, 1),
            result("fast", "Peer", 6, 7, 5));

    assertThat(Target.lower(Figure.WALL, "Peer", 4).verdict(results))
        .isEqualTo("wall, against Peer (fast): 3.00x; target 4.0x: MISSED");
    assertThat(
            Target.lower(Figure.ownCost("own", Sample::wallSeconds, 1), "Peer", 4).verdict(results))
        .isEqualTo("own, against Peer (fast): 5.00x; target 4.0x: met");
    assertThat(Target.atMost(Figure.WALL, Contender.FLOOR, 1.1).verdict(results))
        .isEqualTo("wall, against floor (floor): 2.00x as much; target at most 1.1x: MISSED");
    assertThat(Figure.SPREAD.of(results.get(1), results)).isEqualTo(400);
  }

  @ParameterizedTest
  @EnumSource
  void updatesReachEveryKeyAtTheStatedDistance(Arrival arrival) {
    int[] keys = arrival.draw(10_003, 0, 1);
    int[] last = new int[arrival.keys(keys.length)];
    Arrays.fill(last, -1);
    for (int i = 0; i < keys.length; i++) {
      if (last[keys[i]] >= 0) {
        assertThat(i - last[keys[i]] <= 256).isEqualTo(arrival == Arrival.BURSTY);
      }
      last[keys[i]] = i;
    }
    assertThat(last).doesNotContain(-1);
  }

  @Test
  void probesFollowZipfsLawAndTheMissRate() {
    settings.rows = 100;
    settings.probesPerRow = 2000;
    settings.probes = Probes.Distribution.ZIPF;
    settings.misses = 90;
    int[] probes = Probes.draw(settings, settings.rows);
    double[] counts = new double[settings.rows];
    Arrays.stream(probes).forEach(probe -> counts[probe % settings.rows]++);
    Arrays.sort(counts);

    assertThat(counts[99] / counts[96]).isCloseTo(4, withinPercentage(5));
    assertThat(Arrays.stream(probes).filter(probe -> probe < settings.rows).count())
        .isCloseTo(20_000, withinPercentage(5));
  }

  private static Result result(String name, String side, int... seconds) {
    List<Sample> runs =
        Arrays.stream(seconds)
            .mapToObj(wall -> new Job.Cost(0, Duration.ofSeconds(wall), Duration.ZERO, 0, 0))
            .map(cost -> new Sample(cost, null, null, Map.of()))
            .toList();
    return new Result(new Contender(name, side, null), List.of(), runs);
  }

  private void runCopy(String columns, Plan plan) throws Exception {
    settings.keys = KeyType.DENSE;
    Rows rows = new Rows(settings, Field.values("v", 1));
    Contender copy =
        new Contender(
            "copy",
            Contender.WEFT,
            arena -> {
              arena.source("input", rows.fields(), Rows.dealt(10, i -> rows.row(i, i)));
              Tally tally = arena.tally("copied", rows.fields());
              return new Trial(
                  "INSERT INTO copied SELECT " + columns + " FROM input",
                  plan,
                  Checksum.of(rows.fields(), 10, i -> rows.row(i, i)),
                  () -> tally);
            });
    try (EmbeddedFlink flink = new EmbeddedFlink()) {
      new Rounds(flink, settings, new PrintWriter(Writer.nullWriter())).run(copy, true);
    }
  }
}
