package io.weft.paimon;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.core.group.Visibility;
import io.weft.core.group.WideTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;

/**
 * Translates between a wide table as the user declares it and the partial-update table that Paimon
 * stores.
 *
 * <p>Each group becomes a Paimon sequence group over hidden columns: a copy of each sequence column
 * that outlives a delete, then a stamp that breaks ties. All the user's columns are its members, so
 * a delete is an upsert of NULLs. An aggregating group also has hidden counts as members, and a
 * retraction is an upsert of negative amounts; see {@link Masks}.
 */
public final class WideLayout {

  /** The stored option that says which version of this translation wrote the table. */
  public static final String VERSION_KEY = "weft.layout-version";

  private static final String VERSION = "1";
  private static final String HIDDEN = "_weft_";
  private static final String STAMP = HIDDEN + "stamp_";
  private static final String DICTIONARY = "parquet.enable.dictionary#";

  private WideLayout() {}

  /** Whether stored or declared {@code options} are those of a wide table. */
  public static boolean isWide(Map<String, String> options) {
    return options.containsKey(GroupOptions.JOIN.key()) || options.containsKey(VERSION_KEY);
  }

  /** Whether {@code stored} options are those of a wide table in this layout. */
  public static boolean isCurrent(Map<String, String> stored) {
    return VERSION.equals(stored.get(VERSION_KEY));
  }

  public static boolean isHidden(String column) {
    return column.startsWith(HIDDEN);
  }

  /** Whether the stored option {@code key} belongs to the layout rather than to the user. */
  public static boolean isHiddenOption(String key) {
    return key.equals(VERSION_KEY)
        || key.startsWith("fields." + HIDDEN)
        || key.startsWith(DICTIONARY + HIDDEN);
  }

  /** The hidden column that keeps {@code sequenceColumn} after a delete. */
  public static String keptColumn(String sequenceColumn) {
    return HIDDEN + sequenceColumn;
  }

  /** The hidden column that orders the group's changes of equal sequence. */
  public static String stampColumn(Group group) {
    return STAMP + group.name();
  }

  /** The hidden column that counts an aggregating group's rows. */
  static String rowsColumn(Group group) {
    return HIDDEN + "rows_" + group.name();
  }

  /** The hidden column that counts the values of a summed column that are not NULL. */
  static String countColumn(String summed) {
    return HIDDEN + "count_" + summed;
  }

  /** The group's hidden counts, in the order of a patch's part. None unless it aggregates. */
  public static List<String> countColumns(WideTable table, Group group) {
    return table.aggregates(group)
        ? Stream.concat(
                Stream.of(rowsColumn(group)),
                table.sums(group).stream().map(WideLayout::countColumn))
            .toList()
        : List.of();
  }

  /** Checks a declared wide table and returns what to store for it. */
  public static Schema store(String name, Schema declared) {
    WideTable wide = parse(name, declared);
    RowType type = declared.rowType();
    List<DataField> fields = new ArrayList<>(declared.fields());
    int id = RowType.currentHighestFieldId(fields);
    Map<String, String> options = new HashMap<>(declared.options());
    options.keySet().removeIf(GroupOptions::isGroup);
    for (Group group : wide.groups()) {
      for (String column : group.sequence()) {
        fields.add(new DataField(++id, keptColumn(column), type.getField(column).type()));
        // Sequences rarely repeat, so building a dictionary would be wasted work.
        options.put(DICTIONARY + keptColumn(column), "false");
      }
      fields.add(new DataField(++id, stampColumn(group), DataTypes.BIGINT()));
      for (String count : countColumns(wide, group)) {
        fields.add(new DataField(++id, count, DataTypes.BIGINT()));
        options.put(Aggregate.optionKey(count), Aggregate.SUM.toString());
      }
      Group stored = stored(wide, group);
      options.put(stored.optionKey(), stored.optionValue());
      // A new writer starts above the highest stamp, which it finds in these statistics.
      options.put("fields." + stampColumn(group) + ".stats-mode", "full");
    }
    options.put(CoreOptions.MERGE_ENGINE.key(), CoreOptions.MergeEngine.PARTIAL_UPDATE.toString());
    options.put(VERSION_KEY, VERSION);
    return new Schema(
        fields, declared.partitionKeys(), declared.primaryKeys(), options, declared.comment());
  }

  /** The options that the user declared, given those that {@link #store} made of them. */
  public static Map<String, String> declaredOptions(String name, Map<String, String> stored) {
    checkVersion(name, stored);
    Map<String, String> options = new HashMap<>(stored);
    options.keySet().removeIf(WideLayout::isHiddenOption);
    options.remove(
        CoreOptions.MERGE_ENGINE.key(), CoreOptions.MergeEngine.PARTIAL_UPDATE.toString());
    for (Group group : GroupOptions.groups(stored)) {
      if (isHidden(group.name())) {
        Group declared = declared(group);
        options.put(declared.optionKey(), declared.optionValue());
      }
    }
    return options;
  }

  /** Checks a stored table, with any options laid over it, and returns its declaration. */
  public static WideTable declaration(FileStoreTable table) {
    String name = table.fullName();
    for (Group group : GroupOptions.groups(table.options())) {
      if (table.options().containsKey(VERSION_KEY) && !isHidden(group.name())) {
        throw WideTable.invalid(
            name, "'" + group.optionKey() + "' would change its groups", "Remove the option");
      }
    }
    return parse(
        name,
        new Schema(
            table.rowType().getFields().stream().filter(f -> !isHidden(f.name())).toList(),
            table.partitionKeys(),
            table.primaryKeys(),
            declaredOptions(name, table.options()),
            null));
  }

  /** Which of the table's stored values read as NULL. */
  public static Masks masks(FileStoreTable table) {
    return isWide(table.options()) ? Masks.of(declaration(table)) : Masks.NONE;
  }

  /**
   * The join's visibility over stored rows under their {@link #masks}; empty if it is no wide
   * table.
   */
  public static Optional<Predicate> visibility(FileStoreTable table) {
    return isWide(table.options())
        ? Optional.of(predicate(declaration(table).visibility(), table.rowType()))
        : Optional.empty();
  }

  /** {@code visibility} over rows of {@code type}, which must have the columns that it names. */
  public static Predicate predicate(Visibility visibility, RowType type) {
    PredicateBuilder builder = new PredicateBuilder(type);
    List<Predicate> present =
        visibility.columns().stream().map(c -> builder.isNotNull(type.getFieldIndex(c))).toList();
    return visibility.all() ? PredicateBuilder.and(present) : PredicateBuilder.or(present);
  }

  private static WideTable parse(String name, Schema declared) {
    WideTable wide =
        WideTable.of(
            name,
            LogicalTypeConversion.toLogicalType(declared.rowType()),
            declared.primaryKeys(),
            declared.partitionKeys(),
            declared.options());
    Conflicts.check(name, declared);
    Map<String, String> owners = new HashMap<>();
    for (Group group : wide.groups()) {
      owners.put(stampColumn(group), group.name());
      if (wide.aggregates(group)) {
        owners.put(rowsColumn(group), group.name());
        wide.sums(group).forEach(column -> owners.put(countColumn(column), column));
      }
    }
    for (Group group : wide.groups()) {
      for (String column : group.sequence()) {
        String owner = owners.get(keptColumn(column));
        if (owner != null) {
          throw WideTable.invalid(
              name,
              "columns `" + column + "` and `" + owner + "` need the same hidden column",
              "Rename one of them");
        }
      }
    }
    return wide;
  }

  private static Group stored(WideTable table, Group declared) {
    List<String> hidden =
        Stream.concat(
                declared.sequence().stream().map(WideLayout::keptColumn),
                Stream.of(stampColumn(declared)))
            .toList();
    return new Group(
        Group.Order.SEQUENCE,
        hidden,
        Stream.concat(declared.columns().stream(), countColumns(table, declared).stream())
            .toList());
  }

  private static Group declared(Group stored) {
    int sequence = stored.leaders().size() - 1;
    int leaders = Math.max(1, sequence);
    List<String> columns = stored.members().stream().filter(c -> !isHidden(c)).toList();
    return new Group(
        sequence == 0 ? Group.Order.ARRIVAL : Group.Order.SEQUENCE,
        columns.subList(0, leaders),
        columns.subList(leaders, columns.size()));
  }

  /** Refuses a table whose {@code stored} options are not of this layout. */
  public static void checkVersion(String name, Map<String, String> stored) {
    String version = stored.get(VERSION_KEY);
    if (version == null) {
      throw WideTable.invalid(
          name,
          "it has 'weft.join' but was not created as a wide table by a weft-paimon catalog",
          "Create a new table there and insert into it");
    }
    if (!VERSION.equals(version)) {
      throw WideTable.invalid(
          name,
          "its layout has version " + version + ", and this Weft knows only version " + VERSION,
          "Upgrade Weft");
    }
  }
}
