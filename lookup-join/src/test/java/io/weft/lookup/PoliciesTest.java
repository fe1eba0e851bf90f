package io.weft.lookup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.cache.CachePolicy;
import io.weft.lookup.cache.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class PoliciesTest {
  private static final String RELOAD = "lookup.full-cache.periodic-reload.";

  @Test
  void weftsOptionsComeBeforeFlinks() {
    CachePolicy policy =
        of(
            Map.of(
                "lookup.cache",
                "NONE",
                "weft.cache",
                "full",
                RELOAD + "interval",
                "1 h",
                "weft.refresh-interval",
                "5 s"),
            true);

    assertThat(policy.mode()).isEqualTo(CacheMode.FULL);
    assertThat(policy.schedule()).isEqualTo(new Schedule.FixedDelay(Duration.ofSeconds(5)));
  }

  @Test
  void followsFlinksPeriodicReload() {
    CachePolicy policy =
        of(
            Map.of(
                "lookup.cache",
                "FULL",
                RELOAD + "interval",
                "1 h",
                RELOAD + "schedule-mode",
                "FIXED_RATE"),
            false);

    assertThat(policy.schedule()).isEqualTo(new Schedule.FixedRate(Duration.ofHours(1)));
  }

  @Test
  void followsFlinksTimedReload() {
    Schedule schedule =
        of(
                Map.of(
                    "lookup.cache", "FULL",
                    "lookup.full-cache.reload-strategy", "TIMED",
                    "lookup.full-cache.timed-reload.iso-time", "10:15+02:00",
                    "lookup.full-cache.timed-reload.interval-in-days", "2"),
                false)
            .schedule();
    Instant first = Instant.parse("2030-01-01T09:00:00Z");

    Instant next = schedule.next(first, first, first);

    assertThat(next).isEqualTo("2030-01-02T08:15:00Z");
    assertThat(schedule.next(first, next, next)).isEqualTo("2030-01-04T08:15:00Z");
  }

  @Test
  void refusesACacheThatWouldNeverBeRefreshed() {
    for (String mode : new String[] {"full", "partial"}) {
      assertThatThrownBy(() -> of(Map.of("weft.cache", mode), false))
          .hasMessageContaining(
              "Cannot use 'weft.cache'='" + mode + "' without 'weft.refresh-interval'");
    }
  }

  @Test
  void namesTheOptionWithABadValue() {
    assertThatThrownBy(() -> of(Map.of("weft.refresh-interval", "0 s"), true))
        .hasMessage("Cannot use the value of 'weft.refresh-interval': it must be at least 1 ms.");
    assertThatThrownBy(() -> of(Map.of("lookup.cache", "LRU"), true))
        .hasMessageContainingAll("'lookup.cache'", "NONE, PARTIAL, FULL");
  }

  private static CachePolicy of(Map<String, String> options, boolean followsChanges) {
    return Policies.of(
        Configuration.fromMap(options), new Configuration(), CacheMode.AUTO, followsChanges);
  }
}
