package io.weft.postgres.hologres;

import io.weft.postgres.Database;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The conditions of Hologres's page "Accelerate SQL execution with Fixed Plan", as a grammar of
 * what it allows. One shape is not on that page, but is how holo-client reads keys in batches: a
 * tuple IN unnested arrays.
 */
final class FixedPlan {
  private static final String NAME = "\"(?:[^\"]|\"\")*+\"";
  private static final String VALUE = "(?:(?:\\?|'c'|-?\\d+|NULL)(?:::\\w+(?:\\[])?)?|DEFAULT)";
  private static final Pattern TARGET =
      Pattern.compile(
          "(?:INSERT INTO|DELETE FROM|UPDATE|SELECT .*? FROM) ((?:" + NAME + "|[\\w.])++).*");
  private static final Pattern INSERT =
      Pattern.compile(
          "INSERT INTO \\S+ (?:\\((?<columns>.*?)\\) )?(?:VALUES \\((?<values>.*?)\\)|SELECT (?<arrays>.*?))"
              + "(?: ON CONFLICT \\((?<key>.*?)\\) DO (?:NOTHING|UPDATE SET (?<set>.*?)(?: WHERE (?<guard>.*))?))?");
  private static final Pattern CHOICE =
      Pattern.compile("CASE WHEN (?:(?!SELECT|COLLATE).)*? THEN (excluded\\.\\w+) ELSE \\w+ END");
  private static final Pattern BY_KEY =
      Pattern.compile(
          "(?:DELETE FROM \\S+|UPDATE \\S+ SET (?<set>.*?)|SELECT (?<columns>[\\w, ]+) FROM \\S+) WHERE (?<where>.*)");
  private static final Pattern COMPARISON =
      Pattern.compile(
          "(?:coalesce\\()?(\\w+)(?:, %1$s\\))? (?:(?:=|<>|[<>]=?) (?:%1$s|excluded\\.\\w+)|IS (?:NOT )?NULL)"
              .replace("%1$s", VALUE));
  private static final Pattern KEY_MATCH =
      Pattern.compile("(\\w+) = (?:%1$s|ANY\\(%1$s\\))".replace("%1$s", VALUE));
  private static final Pattern TUPLES = Pattern.compile("\\((.*?)\\) IN \\(SELECT (.*)\\)");
  private static final Pattern TYPE =
      Pattern.compile(
          "_?(bool|int[248]|float[48]|bpchar|varchar|text)|bytea|jsonb?|timestamp(tz)?|date|numeric|time(tz)?");

  private final Database db;
  private final Map<String, Table> tables = new HashMap<>();

  /** Its names are as {@link #plain} leaves them. An array's type starts with an underscore. */
  private record Table(Map<String, String> types, List<String> key, boolean parent) {}

  FixedPlan(Database db) {
    this.db = db;
  }

  /** What is wrong with the statements of one session. Scans and reads by other columns pass. */
  List<String> faultsOf(List<String> session) {
    List<String> faults = new ArrayList<>();
    boolean inTransaction = false;
    boolean expressions = false;
    for (String text : session) {
      String sql = text.replaceAll("\\s+", " ");
      inTransaction = sql.startsWith("BEGIN") || (inTransaction && !sql.matches("COMMIT|ROLLBACK"));
      expressions |= sql.equals("SET hg_experimental_enable_fixed_plan_expression = on");
      Matcher target = TARGET.matcher(sql);
      boolean reads = sql.startsWith("SELECT");
      if (!target.matches() || (reads && !target.group(1).startsWith("\""))) {
        continue;
      }
      try {
        Table table = tables.computeIfAbsent(target.group(1), this::describe);
        need(reads || !inTransaction, "a transaction locks the table");
        need(!table.types.containsValue("money"), "money");
        if (sql.startsWith("INSERT")) {
          checkInsert(plain(sql), table, expressions);
        } else if (!reads || readsByKey(plain(sql), table)) {
          checkByKey(plain(sql), table, reads);
        }
      } catch (IllegalArgumentException e) {
        faults.add(e.getMessage() + ": " + sql);
      }
    }
    return faults;
  }

  private static void checkInsert(String sql, Table table, boolean expressions) {
    Matcher parts = INSERT.matcher(expressions ? CHOICE.matcher(sql).replaceAll("$1") : sql);
    need(parts.matches(), "unknown shape");
    List<String> columns =
        parts.group("columns") == null
            ? List.copyOf(table.types.keySet())
            : list(parts.group("columns"));
    checkTypes(columns, table);
    if (parts.group("arrays") == null) {
      need(list(parts.group("values")).stream().allMatch(v -> v.matches(VALUE)), "not a value");
    } else {
      checkArrays(columns, parts.group("arrays"), table);
    }
    need(
        parts.group("key") == null
            || Set.copyOf(list(parts.group("key"))).equals(Set.copyOf(table.key)),
        "the conflict is not on the primary key");
    if (parts.group("set") != null) {
      need(
          list(parts.group("set"))
              .equals(
                  columns.stream()
                      .filter(c -> !table.key.contains(c))
                      .map(c -> c + " = excluded." + c)
                      .toList()),
          "SET does not repeat the INSERT's columns");
    }
    String guard = parts.group("guard");
    if (guard != null && expressions) {
      need(
          !guard.matches(".*(SELECT|COLLATE|(?<!coalesce)\\(\\w+, ).*"), "not a scalar expression");
    } else if (guard != null) {
      checkComparison(guard, table);
    }
  }

  private static void checkArrays(List<String> columns, String arrays, Table table) {
    need(
        columns.stream().noneMatch(c -> table.types.get(c).startsWith("_")),
        "unnest of an array column");
    need(
        list(arrays)
            .equals(columns.stream().map(c -> "unnest(?::" + table.types.get(c) + "[])").toList()),
        "not one unnest with an exact cast per column");
  }

  /** Whether a SELECT matches the whole key, or its first column before anything else. */
  private static boolean readsByKey(String sql, Table table) {
    String where = sql.substring(sql.indexOf(" WHERE ") + 1);
    if (table.key.isEmpty() || !where.matches("WHERE (?!TRUE|hg_shard_id).*")) {
      return false;
    }
    return list(where.replaceAll("\\W+", ", ")).containsAll(table.key)
        || where.startsWith("WHERE " + table.key.get(0) + " =");
  }

  private static void checkByKey(String sql, Table table, boolean reads) {
    Matcher parts = BY_KEY.matcher(sql);
    need(parts.matches(), "unknown shape");
    for (String set : parts.group("set") == null ? List.<String>of() : list(parts.group("set"))) {
      need(set.matches("\\w+ = " + VALUE), "not a value");
      need(!table.key.contains(set.substring(0, set.indexOf(' '))), "SET of a key column");
    }
    List<String> conditions = new ArrayList<>(List.of(parts.group("where").split(" AND ", -1)));
    List<String> matched = new ArrayList<>();
    Matcher tuples = TUPLES.matcher(conditions.get(0));
    if (reads && tuples.matches()) {
      matched.addAll(list(tuples.group(1)));
      checkArrays(matched, tuples.group(2), table);
      conditions.remove(0);
    }
    while (!conditions.isEmpty()) {
      Matcher match = KEY_MATCH.matcher(conditions.get(0));
      if (!match.matches() || !table.key.contains(match.group(1))) {
        break;
      }
      matched.add(match.group(1));
      conditions.remove(0);
    }
    boolean whole = matched.size() == table.key.size() && matched.containsAll(table.key);
    boolean prefix = reads && matched.equals(table.key.subList(0, 1));
    need(!matched.isEmpty() && (whole || prefix), "not each key column once");
    need(conditions.size() <= (reads ? 0 : 1), "too many other conditions");
    conditions.forEach(condition -> checkComparison(condition, table));
    // A prefix that lacks the partition column has no one partition to ask.
    need(!table.parent || !whole, "a partition parent");
  }

  private static void checkComparison(String condition, Table table) {
    Matcher parts = COMPARISON.matcher(condition);
    need(
        parts.matches() && !table.key.contains(parts.group(1)),
        "not one comparison of a non-key column");
  }

  private static void checkTypes(List<String> columns, Table table) {
    need(
        columns.stream().allMatch(c -> TYPE.matcher(table.types.get(c)).matches()),
        "an unlisted type");
  }

  private Table describe(String name) {
    String oid = "$name$" + name + "$name$::regclass";
    Map<String, String> types = new LinkedHashMap<>();
    String column = "regexp_replace(attname, '[^A-Za-z0-9]', '_', 'g')";
    for (String row :
        db.rows(
            "SELECT %s, typname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = %s AND attnum > 0 ORDER BY attnum"
                .formatted(column, oid))) {
      types.put(list(row).get(0), list(row).get(1));
    }
    return new Table(
        types,
        db.rows(
            "SELECT %s FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey) WHERE indisprimary AND indrelid = %s ORDER BY array_position(indkey::int2[], attnum)"
                .formatted(column, oid)),
        db.value("SELECT relkind FROM pg_class WHERE oid = " + oid).equals("p"));
  }

  /** Leaves only the shape: no quotes, constants, numbered parameters or alias. */
  private static String plain(String sql) {
    return Pattern.compile(NAME)
        .matcher(sql)
        .replaceAll(name ->
            name.group()
                .substring(1, name.group().length() - 1)
                .replace("\"\"", "_")
                .replaceAll("\\W", "_"))
        .replaceAll("'[^']*'", "'c'")
        .replaceAll("\\$\\d+", "?")
        .replace(" AS old", "")
        .replace("old.", "");
  }

  private static List<String> list(String text) {
    return List.of(text.split(", ", -1));
  }

  private static void need(boolean condition, String fault) {
    if (!condition) {
      throw new IllegalArgumentException(fault);
    }
  }
}
