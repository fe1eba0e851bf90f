package io.weft.postgres.table;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects what differs between a DDL and the real table, to report it all at once. */
public final class Mismatches {
  private final StoredTable table;
  private final Set<String> faults = new LinkedHashSet<>();
  private final Set<String> statements = new LinkedHashSet<>();

  public Mismatches(StoredTable table) {
    this.table = table;
  }

  /** A fault that only the DDL can mend. */
  public void add(String fault) {
    faults.add(fault);
  }

  /** A fault that {@code ALTER TABLE} mends with this action. */
  public void alter(String fault, String action) {
    run(fault, "ALTER TABLE " + table.name().quoted() + " " + action);
  }

  public void run(String fault, String statement) {
    faults.add(fault);
    statements.add(statement + ";");
  }

  /** Throws if there is any. */
  public void check() throws IOException {
    if (!faults.isEmpty()) {
      throw new IOException(
          String.format(
              "Cannot use table %s as it is declared: %s. Change the declaration%s",
              table.name(),
              String.join("; ", faults),
              statements.isEmpty() ? "." : ", or run:\n" + String.join("\n", statements)));
    }
  }
}
