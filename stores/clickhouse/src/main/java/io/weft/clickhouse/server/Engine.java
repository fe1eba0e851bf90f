package io.weft.clickhouse.server;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table does with rows of one sorting key.
 *
 * @param name as the server gives it
 * @param columns those that it names: the sign and then the version, or the version and then the
 *     deleted marker
 */
public record Engine(String name, Family family, List<String> columns) implements Serializable {
  /** Engines that take the same rows. */
  public enum Family {
    APPENDING,
    REPLACING,
    COLLAPSING,
    VERSIONED_COLLAPSING
  }

  /** Reads the engine's name and arguments, as they open {@code system.tables.engine_full}. */
  static Engine parse(String text) {
    Sql.Call call = Sql.Call.parse(text);
    Family family =
        switch (call.name().replaceFirst("^(Replicated|Shared)", "")) {
          case "ReplacingMergeTree" -> Family.REPLACING;
          case "CollapsingMergeTree" -> Family.COLLAPSING;
          case "VersionedCollapsingMergeTree" -> Family.VERSIONED_COLLAPSING;
          default -> Family.APPENDING;
        };
    // A replica's path and name come first, as literals.
    List<String> columns =
        call.arguments().stream().filter(a -> !a.startsWith("'")).map(Sql::unquote).toList();
    return new Engine(call.name(), family, family == Family.APPENDING ? List.of() : columns);
  }

  public boolean isSigned() {
    return family == Family.COLLAPSING || family == Family.VERSIONED_COLLAPSING;
  }

  public boolean isMergeTree() {
    return name.endsWith("MergeTree");
  }

  boolean isReplicated() {
    return name.startsWith("Replicated") || name.startsWith("Shared");
  }

  public @Nullable String sign() {
    return isSigned() ? column(0) : null;
  }

  public @Nullable String version() {
    return column(family == Family.REPLACING ? 0 : 1);
  }

  public @Nullable String marker() {
    return family == Family.REPLACING ? column(1) : null;
  }

  /** The table setting that says how many inserted blocks it remembers. */
  public String windowSetting() {
    return isReplicated()
        ? "replicated_deduplication_window"
        : "non_replicated_deduplication_window";
  }

  private @Nullable String column(int index) {
    return index < columns.size() ? columns.get(index) : null;
  }
}
