package io.weft.sql.manual;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.description.TextElement;
import org.apache.flink.util.TimeUtils;

/** Writes options as a Markdown table. */
final class OptionTable {
  private static final Map<Class<?>, String> TYPES =
      Map.of(
          String.class, "Text",
          Boolean.class, "Boolean",
          Integer.class, "Integer",
          Long.class, "Integer",
          Duration.class, "Duration",
          MemorySize.class, "Size");

  /** An option, and the class of its values. */
  record Entry(ConfigOption<?> option, Class<?> type) {}

  private OptionTable() {}

  static String of(List<Entry> entries) {
    return entries.stream()
        .map(entry ->
            "| `%s` | %s | %s | %s |\n"
                .formatted(
                    entry.option().key(),
                    values(entry.type()),
                    shown(entry.option().defaultValue()),
                    meaning(entry.option())))
        .collect(
            Collectors.joining(
                "", "| Option | Values | Default | Meaning |\n|---|---|---|---|\n", ""));
  }

  static String meaning(ConfigOption<?> option) {
    return option.description().getBlocks().stream()
        .map(block -> ((TextElement) block).getFormat())
        .collect(Collectors.joining(" "));
  }

  private static String values(Class<?> type) {
    return type.isEnum()
        ? Stream.of(type.getEnumConstants())
            .map(OptionTable::shown)
            .collect(Collectors.joining(", "))
        : TYPES.getOrDefault(type, type.getSimpleName());
  }

  private static String shown(Object value) {
    String text =
        switch (value) {
          case null -> "";
          case Duration time -> TimeUtils.formatWithHighestUnit(time);
          case Enum<?> choice -> choice.toString().toLowerCase(Locale.ROOT);
          default -> value.toString();
        };
    return text.isEmpty() ? "" : "`" + text + "`";
  }
}
