package io.weft.clickhouse.server;

import java.util.List;
import java.util.Optional;

/** A table's engine, keys and settings, as the words of {@code system.tables.engine_full}. */
record Definition(List<String> words) {
  static Definition parse(String text) {
    return new Definition(Sql.split(text, ' '));
  }

  Engine engine() {
    return Engine.parse(words.isEmpty() ? "" : words.getFirst());
  }

  boolean expires() {
    return words.contains("TTL");
  }

  /** The value of a setting, if the table has its own. */
  Optional<String> setting(String name) {
    int at = words.lastIndexOf(name);
    return at > words.lastIndexOf("SETTINGS")
            && at + 2 < words.size()
            && words.get(at + 1).equals("=")
        ? Optional.of(words.get(at + 2).replaceAll("[',]", ""))
        : Optional.empty();
  }
}
