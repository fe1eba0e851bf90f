package io.weft.sql.hologres;

import io.weft.sql.WeftOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.table.api.ValidationException;

/** What a DDL's options say once each has been through the alias table. */
final class Settings {
  /** Options that start so go on as they are. Their case matters, and others check them. */
  private static final List<String> VERBATIM = List.of("weft.", "fields.", "properties.");

  private final String table;
  private final Map<String, String> given;
  private final Map<String, Setting> settings = new HashMap<>();

  /**
   * One target's value.
   *
   * @param key the option that gave it, as the DDL spells it
   * @param values those that agree with every option so far, the closest first
   */
  record Setting(String key, List<String> values) {
    String value() {
      return values.get(0);
    }
  }

  /**
   * Reads the options that matter to this use of the table, and checks the others' names.
   *
   * @param own {@code weft-postgres}'s options, which need no alias
   * @param use the aliases of this use, beside those of the connection
   */
  Settings(String table, Map<String, String> given, Collection<String> own, List<Alias> use) {
    this.table = table;
    this.given = given;
    List<Alias> read = new ArrayList<>(Aliases.CONNECTION);
    read.addAll(use);
    for (String key : new TreeMap<>(given).keySet()) {
      Optional<Alias> alias = read.stream().filter(a -> a.isNamed(key)).findAny();
      String lower = key.toLowerCase(Locale.ROOT);
      if (alias.isPresent()) {
        apply(alias.get(), key);
      } else if (Aliases.ALL.stream().noneMatch(a -> a.isNamed(key))) {
        boolean verbatim = VERBATIM.stream().anyMatch(key::startsWith);
        if (!verbatim && !own.contains(lower)) {
          throw unknown(key, own);
        }
        apply(Alias.option(key).to(verbatim ? key : lower), key);
      }
    }
  }

  private void apply(Alias alias, String key) {
    List<String> values;
    try {
      values = alias.meaning().apply(given.getOrDefault(key, ""));
    } catch (Alias.Unfit e) {
      throw refusal(key, String.valueOf(e.getMessage()));
    }
    if (alias.target() != null) {
      settings.merge(alias.target(), new Setting(key, values), this::agreed);
    }
  }

  private Setting agreed(Setting first, Setting second) {
    List<String> both = first.values().stream().filter(second.values()::contains).toList();
    if (both.isEmpty()) {
      throw refusal(
          first.key(), "it disagrees with " + shown(second.key()) + ". Keep one of them.");
    }
    return new Setting(first.key(), both);
  }

  Optional<Setting> get(String target) {
    return Optional.ofNullable(settings.get(target));
  }

  /** Each target's closest value. */
  Map<String, String> toMap() {
    Map<String, String> options = new HashMap<>();
    settings.forEach((target, setting) -> options.put(target, setting.value()));
    return options;
  }

  ValidationException refusal(String key, String reason) {
    return new ValidationException("Cannot use " + shown(key) + " on " + table + ": " + reason);
  }

  private String shown(String key) {
    // An address may have been written with a password in it.
    boolean secret =
        GlobalConfiguration.isSensitive(key)
            || Stream.of("url", Aliases.ENDPOINT).anyMatch(key::equalsIgnoreCase);
    return secret ? "'" + key + "'" : "'" + key + "' = '" + given.get(key) + "'";
  }

  private ValidationException unknown(String key, Collection<String> own) {
    Map<String, String> spellings = new TreeMap<>();
    Stream.concat(own.stream(), Aliases.ALL.stream().flatMap(alias -> alias.names().stream()))
        .forEach(name -> spellings.put(name.toLowerCase(Locale.ROOT), name));
    return new ValidationException(
        String.format(
            "Cannot use option '%s' on %s: Weft has no such option. Did you mean '%s'?",
            key,
            table,
            spellings.get(WeftOptions.nearest(key.toLowerCase(Locale.ROOT), spellings.keySet()))));
  }
}
