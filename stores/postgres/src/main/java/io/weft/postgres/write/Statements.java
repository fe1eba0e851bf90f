package io.weft.postgres.write;

import io.weft.core.group.PlainTable;
import io.weft.core.group.WideTable;
import io.weft.postgres.Dialect;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.write.Upserts.Part;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Chooses the statements that a batch needs, in the order in which they run. */
final class Statements {
  private final WideTable table;
  private final Binding binding;
  private final Inputs inputs;
  private final WriteMode mode;
  private final Dialect dialect;
  private final Upserts upserts;

  Statements(Binding binding, Inputs inputs, WriteMode mode) {
    this.table = inputs.table;
    this.binding = binding;
    this.inputs = inputs;
    this.mode = mode;
    this.dialect = binding.declared().server().dialect();
    this.upserts = new Upserts(inputs, mode, dialect);
  }

  List<Dml> all() throws IOException {
    return binding.declared().wide() == null ? plain() : wide();
  }

  /**
   * A change to every group takes one statement where the dialect can, which spares the server a
   * version of the row for each further group.
   */
  private List<Dml> wide() {
    List<Part> parts = IntStream.range(0, table.groups().size()).mapToObj(this::part).toList();
    boolean together = parts.size() > 1 && dialect.guardsColumns();
    Predicate<Change> whole = change -> together && change.changesAll();
    List<Dml> all = new ArrayList<>();
    if (together) {
      all.add(upserts.byColumn(parts, whole));
    }
    for (int i = 0; i < parts.size(); i++) {
      int group = i;
      Part part = parts.get(group);
      Predicate<Change> alone = change -> change.changes(group) && !whole.test(change);
      all.add(
          table.aggregates(table.groups().get(group))
              ? upserts.byColumn(List.of(part), alone)
              : upserts.ofGroup(group, part, alone));
    }
    return all;
  }

  /** A delete is an upsert of NULLs that keeps its sequence in the hidden columns. */
  private Part part(int group) {
    List<Input> sequence = inputs.sequence(group, DeclaredTable::hidden);
    return new Part(Input.concat(inputs.values(group), sequence), sequence);
  }

  private List<Dml> plain() throws IOException {
    int marker = table.groups().indexOf(PlainTable.REMOVAL);
    int groups = marker < 0 ? table.groups().size() : marker;
    boolean deletes = !table.key().isEmpty() && mode.removal() != WriteMode.Removal.IGNORED;
    boolean removes =
        switch (mode.removal()) {
          case IF_COVERED -> inputs.uncovered.isEmpty();
          case ALWAYS -> true;
          case NEVER, IGNORED -> false;
        };
    Removals removals = new Removals(binding.stored().name(), inputs, dialect);
    List<Dml> all = new ArrayList<>();
    if (deletes && removes) {
      all.add(
          removals.delete(
              change -> change.setsNothing() || (marker >= 0 && change.deletes(marker))));
    }
    for (int i = 0; i < groups; i++) {
      int group = i;
      List<Input> values = inputs.values(group);
      // Of several groups, the row stays while any is newer than the delete.
      if (deletes && !values.isEmpty() && (!removes || groups > 1)) {
        all.add(removals.clear(group));
      }
      all.add(
          upserts.ofGroup(
              group, new Part(values, inputs.sequence(group)), change -> change.sets(group)));
    }
    return all;
  }
}
