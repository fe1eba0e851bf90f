package io.weft.paimon.read;

import io.weft.core.group.GroupOptions;
import io.weft.paimon.WideLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.MergeEngine;
import org.apache.paimon.mergetree.compact.aggregate.AggregateMergeFunction;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.RowType;

/**
 * What is sure of a table's merge, over the columns that are read. Paimon folds a key's records in
 * order, and a compaction replaces some neighbours by their fold.
 *
 * @param resumes merging newer records onto the fold of the older gives the fold of them all
 * @param resumesRetracted the same where some are retractions
 * @param associates folding neighbours first changes nothing, where none is a retraction
 * @param associatesRetracted the same with retractions, for as long as they are not dropped
 * @param commutes the order of the records does not matter, where none is a retraction
 */
record Folding(
    boolean resumes,
    boolean resumesRetracted,
    boolean associates,
    boolean associatesRetracted,
    boolean commutes) {

  private static final String SUM = "sum";
  private static final String ROUNDING_SUM = "rounding sum";
  private static final String LAST_NON_NULL = "last_non_null_value";
  private static final Set<String> UNORDERED = Set.of(SUM, "min", "max", "bool_and", "bool_or");

  /** Those that keep nothing but their value, though it may depend on batching. */
  private static final Set<String> STATELESS =
      Set.of(ROUNDING_SUM, "product", "listagg", "rbm32", "rbm64", "last_value", LAST_NON_NULL);

  private static final Set<String> FIRST = Set.of("first_value", "first_non_null_value");

  static Folding of(FileStoreTable table, RowType read) {
    CoreOptions options = table.coreOptions();
    MergeEngine engine = options.mergeEngine();
    if (engine == MergeEngine.DEDUPLICATE || engine == MergeEngine.FIRST_ROW) {
      boolean plain = engine == MergeEngine.DEDUPLICATE && !options.ignoreDelete();
      return new Folding(true, plain, true, plain, false);
    }
    Set<String> functions = functions(table, read);
    boolean aggregates = engine == MergeEngine.AGGREGATE;
    boolean grouped = !aggregates && !GroupOptions.groups(table.options()).isEmpty();
    boolean sequenced = !options.sequenceField().isEmpty();
    // The fold's own sequence must be that of its last record.
    boolean ranked =
        !sequenced
            || (!grouped
                && (aggregates
                    || (options.sequenceField().size() == 1
                        && options.sequenceFieldSortOrderIsAscending())));
    boolean stateless = all(functions, STATELESS);
    boolean unordered = all(functions, Set.of());
    boolean associates =
        !sequenced
            && (grouped ? unordered : all(functions, Set.of("last_value", LAST_NON_NULL), FIRST));
    return new Folding(
        ranked && (stateless || (aggregates && all(functions, STATELESS, FIRST))),
        !grouped && stateless && !sequenced,
        associates,
        aggregates
            && associates
            && Set.of(SUM).containsAll(functions)
            && options.toMap().keySet().stream()
                .noneMatch(key -> key.endsWith("ignore-retract") || key.endsWith("on-delete")),
        WideLayout.isWide(table.options()) && unordered);
  }

  private static boolean all(Set<String> functions, Set<String> allowed) {
    return all(functions, allowed, Set.of());
  }

  private static boolean all(Set<String> functions, Set<String> allowed, Set<String> more) {
    return functions.stream()
        .allMatch(
            name -> UNORDERED.contains(name) || allowed.contains(name) || more.contains(name));
  }

  /** The aggregate functions of the columns read. */
  private static Set<String> functions(FileStoreTable table, RowType read) {
    CoreOptions options = table.coreOptions();
    Set<String> functions = new HashSet<>();
    for (DataField field : read.getFields()) {
      String name = field.name();
      if (!table.primaryKeys().contains(name)
          && (options.mergeEngine() == MergeEngine.AGGREGATE
              || options.fieldAggFunc(name) != null
              || options.fieldsDefaultFunc() != null)) {
        String function =
            AggregateMergeFunction.getAggFuncName(
                name, options, List.of(), options.sequenceField());
        boolean rounds = field.type().is(DataTypeFamily.APPROXIMATE_NUMERIC);
        functions.add(function.equals(SUM) && rounds ? ROUNDING_SUM : function);
      }
    }
    return functions;
  }
}
