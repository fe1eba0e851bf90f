package io.weft.cluster;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * After each fault, the results equal the join. A failed run keeps its directory, with all logs.
 */
class FaultsTest {
  private static final long SEED = Long.getLong("weft.seed", 1);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  @Test
  @DisabledIfSystemProperty(named = "weft.faults", matches = ".+")
  void survivesAFewFaults() throws Exception {
    try (Rig rig = new Rig(home, SEED, Pace.BRISK, ".*")) {
      Campaign campaign = new Campaign(rig, SEED);
      campaign.hit(Fault.EXPIRE_SNAPSHOTS, rig.lake);
      campaign.hit(Fault.CRASH_SERVER, rig.rows);
      campaign.hit(Fault.KILL_IN_COMMIT, rig.lake);
      checksCanFail(rig.on(rig.lake));
      rig.finish();
    }
  }

  /** Changes an order and an account behind the model's back, and then takes the order back. */
  private static void checksCanFail(Pipeline pipeline) throws Exception {
    String order = "{\"id\":-1,\"customer\":0,\"amount\":5,\"ver\":1}";
    pipeline.orders.mailbox.send(List.of("{\"n\":-2,\"op\":\"c\",\"after\":" + order + "}"));
    pipeline.store.write("accounts", List.of(new Dimension.Row(2, -1, 10)), List.of());
    pipeline.job().waiting().until(pipeline::wrongRows, List.of("extra -1, 0, 5, 1, , ")::equals);
    pipeline.job().waiting().until(pipeline::wrongTotals, wrong -> wrong.size() == 2);
    pipeline
        .job()
        .waiting()
        .until(() -> pipeline.wrongAnswers(2).toString().contains("-1, city 2/-1"));
    pipeline.orders.mailbox.send(List.of("{\"n\":-1,\"op\":\"d\",\"before\":" + order + "}"));
  }

  @Test
  @EnabledIfSystemProperty(
      named = "weft.faults",
      matches = ".+",
      disabledReason = "see docs/reliability.md")
  void survivesACampaign() throws Exception {
    Instant end =
        Instant.now().plus(TimeUtils.parseDuration(System.getProperty("weft.limit", "1 d")));
    try (Rig rig = new Rig(home, SEED, Pace.BRISK, System.getProperty("weft.stores", ".*"))) {
      Campaign campaign = new Campaign(rig, SEED);
      String kinds = System.getProperty("weft.kinds", ".*");
      try {
        campaign.run(Integer.getInteger("weft.faults"), kinds, end);
      } finally {
        System.out.println(campaign.summary());
      }
      rig.finish();
    }
  }
}
