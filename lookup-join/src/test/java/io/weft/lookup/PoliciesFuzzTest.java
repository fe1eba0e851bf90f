package io.weft.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.cache.CachePolicy;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;

/**
 * Any options give a policy that can be run, or an error that names one. For more, set {@code
 * -Dweft.fuzz}.
 */
class PoliciesFuzzTest {
  private static final List<String> NUMBERS =
      List.of(
          "",
          "0",
          "1",
          "-1",
          "+7",
          "30",
          "1.5",
          "1e3",
          "٣",
          "2147483647",
          "2147483648",
          "9223372036854775807",
          "99999999999999999999");
  private static final List<String> UNITS =
      List.of(
          "", "", "ns", " ms", "s", " min", "h", " d", " days", "b", " mb", "G", " tb", " years",
          "%");
  private static final List<String> WORDS =
      List.of(
          "full",
          "PARTIAL",
          "none",
          "auto",
          "true",
          "FALSE",
          "TIMED",
          "PERIODIC",
          "FIXED_RATE",
          "10:15",
          "10:15Z",
          "23:59:59.999999999-18:00",
          "24:00",
          "10:15+25:00",
          "PT1S",
          "PT-1S",
          "P999999999999D",
          "/data",
          "s3://bucket",
          " ",
          "\0",
          "'",
          "[1]",
          "{a: 1}",
          "null",
          "😀");

  private final Random random = new Random(Long.getLong("weft.seed", 1));

  @Test
  void anyOptionsGiveAPolicyOrNameTheBadOne() {
    List<String> keys =
        Stream.concat(LookupOptions.ALL.stream(), Policies.FLINK_OPTIONS.stream())
            .map(ConfigOption::key)
            .toList();
    int tries = Fuzz.tries(5000);
    int accepted = 0;
    for (int i = 0; i < tries; i++) {
      Map<String, String> options = new HashMap<>();
      if (random.nextInt(4) == 0) {
        options.put("lookup.full-cache.reload-strategy", "TIMED");
        options.put(
            "lookup.full-cache.timed-reload.iso-time", random.nextBoolean() ? "10:15" : value());
      }
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        options.put(any(keys), value());
      }
      try {
        use(
            Policies.of(
                Configuration.fromMap(options),
                new Configuration(),
                CacheMode.AUTO,
                random.nextBoolean()));
        accepted++;
      } catch (ValidationException e) {
        assertThat(e).as("%s", options).hasMessageFindingMatch("^Cannot use .*'(weft|lookup)\\.");
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(options.toString(), e);
      }
    }
    assertThat(accepted).isBetween(tries / 20, tries - tries / 20);
  }

  /** Does the arithmetic that a cache does. */
  private static void use(CachePolicy policy) {
    Instant now = Instant.parse("2030-01-01T09:00:00Z");
    assertThat(policy.schedule().next(now, now, now).toEpochMilli())
        .isGreaterThan(now.toEpochMilli());
    Stream.of(
            policy.maxStaleness(),
            policy.timing().waitForMatch(),
            policy.retention().expireAfterWrite(),
            policy.retention().expireAfterAccess())
        .filter(Objects::nonNull)
        .forEach(time -> assertThat(time.toNanos()).isNotNegative());
    Stream.ofNullable(policy.table().directory())
        .forEach(directory -> assertThat(Path.of(directory).toString()).isNotBlank());
  }

  private String value() {
    return switch (random.nextInt(8)) {
      case 0 -> any(WORDS) + any(NUMBERS) + any(WORDS);
      case 1, 2, 3 -> any(WORDS);
      default -> any(NUMBERS) + any(UNITS);
    };
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
