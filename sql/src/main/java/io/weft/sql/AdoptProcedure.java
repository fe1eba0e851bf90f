package io.weft.sql;

import java.util.Arrays;
import java.util.Optional;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.paimon.Snapshot;
import org.apache.paimon.flink.FlinkCatalog;
import org.apache.paimon.flink.procedure.ProcedureBase;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;

/**
 * {@code CALL sys.weft_adopt('db.t', 'key = value', ...)} copies a partial-update table into a wide
 * table, which then takes its name where a rename is atomic. The original is never written to.
 */
public final class AdoptProcedure extends ProcedureBase {

  @Override
  public String identifier() {
    return "weft_adopt";
  }

  public String[] call(ProcedureContext context, String table, String... settings)
      throws Exception {
    AdoptedNames names = AdoptedNames.of(catalog, table);
    if (!names.isInterrupted()) {
      FileStoreTable source = Arguments.table(catalog, names.name(), "adopt");
      Adoption adoption = new Adoption(source, Arrays.asList(settings));
      names.checkFree(names.original(), "adopt");
      names.checkFree(names.wide(), "adopt");
      TableEnvironment sql =
          StreamTableEnvironment.create(
              context.getExecutionEnvironment(), EnvironmentSettings.inBatchMode());
      // Paimon's own catalog, which shows the hidden columns.
      sql.registerCatalog(
          "lake", new FlinkCatalog(catalog, "lake", names.name().getDatabaseName(), new Options()));
      sql.useCatalog("lake");
      copy(sql, names, source, adoption);
      if (!renamesAtomically(source)) {
        return new String[] {
          "The wide table is "
              + names.wide().getFullName()
              + ". Both tables keep their names, as a rename that failed on this object store would leave files under each."
        };
      }
    }
    names.swap(names.original(), names.wide());
    return new String[] {"The original is now " + names.original().getFullName()};
  }

  /** A REST catalog renames in its own records. The others move the table's directory. */
  private boolean renamesAtomically(FileStoreTable table) {
    return !table.fileIO().isObjectStore() || catalog.supportsVersionManagement();
  }

  private void copy(
      TableEnvironment sql, AdoptedNames names, FileStoreTable source, Adoption adoption)
      throws Exception {
    Optional<Long> snapshot = source.latestSnapshot().map(Snapshot::id);
    try (CloseableIterator<Row> counts = sql.executeSql(adoption.check(names.name())).collect()) {
      adoption.checkCounts(counts.next());
    }
    catalog.createTable(names.wide(), adoption.schema(), false);
    try {
      sql.executeSql(adoption.insert(names.name(), names.wide())).await();
      if (!source.latestSnapshot().map(Snapshot::id).equals(snapshot)
          || source.schemaManager().latest().orElseThrow().id() != source.schema().id()) {
        throw new ValidationException(
            "Cannot adopt "
                + source.fullName()
                + ": it changed during the copy. Stop the jobs that write or compact it.");
      }
    } catch (Exception e) {
      catalog.dropTable(names.wide(), true);
      throw e;
    }
  }
}
