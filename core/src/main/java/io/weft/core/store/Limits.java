package io.weft.core.store;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.weft.core.option.OptionValues;
import java.io.Serializable;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/** The budgets and directory as one place sets them: a table, a job or a TaskManager. */
public record Limits(@Nullable Long memory, @Nullable Long disk, @Nullable String directory)
    implements Serializable {

  public static final ConfigOption<MemorySize> MEMORY =
      key("weft.cache.memory")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "The heap for cached rows, at least `4 mb`. Beyond it they spill to disk. By default the caches of a TaskManager share a quarter of its heap.");

  public static final ConfigOption<MemorySize> DISK =
      key("weft.cache.disk")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "The local disk for spilled rows. By default the caches of a TaskManager share `20 gb`.");

  public static final ConfigOption<String> DIRECTORY =
      key("weft.cache.dir")
          .stringType()
          .noDefaultValue()
          .withDescription("Where rows spill, by default in Flink's temporary directories.");

  private static final MemorySize LEAST_MEMORY = MemorySize.ofMebiBytes(4);

  public static Limits of(ReadableConfig options) {
    return new Limits(
        OptionValues.atLeast(options, MEMORY, LEAST_MEMORY).map(MemorySize::getBytes).orElse(null),
        OptionValues.get(options, DISK).map(MemorySize::getBytes).orElse(null),
        OptionValues.get(options, DIRECTORY).map(Limits::checked).orElse(null));
  }

  private static String checked(String directory) {
    if (directory.isBlank() || directory.contains("\0") || directory.contains("://")) {
      throw OptionValues.invalid(
          DIRECTORY, "it must be the path of a local directory, such as '/data/cache'.");
    }
    return directory;
  }

  /** These, and where one is not set, the fallback's. */
  public Limits or(Limits fallback) {
    return new Limits(
        memory == null ? fallback.memory : memory,
        disk == null ? fallback.disk : disk,
        directory == null ? fallback.directory : directory);
  }
}
