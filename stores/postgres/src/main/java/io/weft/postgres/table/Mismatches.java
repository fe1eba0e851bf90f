package io.weft.postgres.table;

import io.weft.postgres.Dialect;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects what differs between a DDL and the real table, to report it all at once. */
public final class Mismatches {
  private final StoredTable table;
  private final Dialect dialect;
  private final Set<String> faults = new LinkedHashSet<>();
  private final Set<String> statements = new LinkedHashSet<>();

  private boolean needsNewTable;

  public Mismatches(Binding binding) {
    this.table = binding.stored();
    this.dialect = binding.declared().server().dialect();
  }

  /** A fault that only the DDL can mend. */
  public void add(String fault) {
    faults.add(fault);
  }

  /** A fault that {@code ALTER TABLE} mends with this action. */
  public void alter(String fault, String action) {
    run(fault, "ALTER TABLE " + table.name().quoted() + " " + action);
  }

  /** The same for a type, a NOT NULL or a key, which not every server can alter. */
  public void redefine(String fault, String action) {
    if (dialect.redefines()) {
      alter(fault, action);
    } else {
      add(fault);
      needsNewTable = true;
    }
  }

  void run(String fault, String statement) {
    faults.add(fault);
    statements.add(statement + ";");
  }

  /** Throws if there is any. */
  public void check() throws IOException {
    if (!faults.isEmpty()) {
      throw new IOException(
          String.format(
              "Cannot use table %s as it is declared: %s. Change the declaration%s",
              table.name(), String.join("; ", faults), remedy()));
    }
  }

  private String remedy() {
    if (needsNewTable) {
      return ", or rebuild the table or create it anew: ALTER TABLE cannot mend this on this server.";
    }
    return statements.isEmpty() ? "." : ", or run:\n" + String.join("\n", statements);
  }
}
