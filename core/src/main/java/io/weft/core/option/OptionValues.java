package io.weft.core.option;

import java.time.Duration;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** Reads an option, and refuses a bad value by the option's name. */
public final class OptionValues {
  private static final Duration FOR_EVER = Duration.ofDays(36_500);

  private OptionValues() {}

  public static Optional<Duration> positive(ReadableConfig options, ConfigOption<Duration> option) {
    return atLeast(options, option, Duration.ofMillis(1)).map(OptionValues::finite);
  }

  /** At most 100 years, so that a time meant as "never" overflows no clock. */
  public static Duration finite(Duration time) {
    return time.compareTo(FOR_EVER) > 0 ? FOR_EVER : time;
  }

  public static <T extends Comparable<T>> Optional<T> atLeast(
      ReadableConfig options, ConfigOption<T> option, T least) {
    Optional<T> value = get(options, option);
    if (value.isPresent() && value.get().compareTo(least) < 0) {
      String shown =
          least instanceof Duration time ? TimeUtils.formatWithHighestUnit(time) : least.toString();
      throw invalid(option, "it must be at least " + shown + ".");
    }
    return value;
  }

  public static <T> Optional<T> get(ReadableConfig options, ConfigOption<T> option) {
    try {
      return options.getOptional(option);
    } catch (IllegalArgumentException e) {
      throw invalid(option, (e.getCause() == null ? e : e.getCause()).getMessage());
    }
  }

  public static ValidationException invalid(ConfigOption<?> option, @Nullable String reason) {
    return new ValidationException("Cannot use the value of '" + option.key() + "': " + reason);
  }
}
