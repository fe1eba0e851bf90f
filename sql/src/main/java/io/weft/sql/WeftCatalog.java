package io.weft.sql;

import io.weft.changelog.ChangelogTable;
import io.weft.paimon.HadoopSettings;
import io.weft.paimon.WideLayout;
import io.weft.paimon.write.SharedCompaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.procedures.Procedure;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.DataCatalogTable;
import org.apache.paimon.flink.FlinkCatalog;
import org.apache.paimon.flink.FlinkCatalogFactory;
import org.apache.paimon.flink.procedure.ProcedureBase;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;

/** Paimon's catalog, with wide tables shown as they were declared and Weft's table factory. */
final class WeftCatalog extends FlinkCatalog {

  // Paimon builds a schema without saying for which table.
  private final ThreadLocal<String> creating = new ThreadLocal<>();

  private WeftCatalog(FlinkCatalog paimon, Options options) {
    super(paimon.catalog(), paimon.getName(), paimon.getDefaultDatabase(), options);
  }

  static Catalog create(CatalogFactory.Context context) {
    Options options = Options.fromMap(context.getOptions());
    return new WeftCatalog(
        FlinkCatalogFactory.createCatalog(
            context.getName(), HadoopSettings.contextOf(options), context.getClassLoader()),
        options);
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new WeftTableFactory(this));
  }

  @Override
  public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
    for (ProcedureBase own : procedures()) {
      if (path.equals(new ObjectPath("sys", own.identifier()))) {
        return own.withCatalog(catalog());
      }
    }
    return super.getProcedure(path);
  }

  private static List<ProcedureBase> procedures() {
    return List.of(
        new AdoptProcedure(),
        new UnadoptProcedure(),
        new JoinQueryProcedure(),
        new PurgeProcedure(),
        new SharedCompaction());
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return declared(super.getTable(path));
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path, long timestamp) throws TableNotExistException {
    // Paimon would pair that time's columns with today's groups, so a wide table keeps today's.
    if (getTable(path) instanceof DataCatalogTable table && WideLayout.isWide(table.getOptions())) {
      Map<String, String> options = new HashMap<>(table.getOptions());
      options.put(CoreOptions.SCAN_TIMESTAMP_MILLIS.key(), Long.toString(timestamp));
      return table.copy(options);
    }
    return declared(super.getTable(path, timestamp));
  }

  /** A table of a newer layout shows as it is stored: it can be dropped, but not used. */
  private static CatalogBaseTable declared(CatalogBaseTable table) {
    if (!(table instanceof DataCatalogTable stored)) {
      return table;
    }
    DataCatalogTable shown =
        WideLayout.isCurrent(stored.getOptions()) ? WideSchemas.declared(stored) : stored;
    Map<String, String> options = new HashMap<>(shown.getOptions());
    options.put(FactoryUtil.CONNECTOR.key(), CatalogTableFactory.IDENTIFIER);
    return shown.copy(options);
  }

  /** Without the connector and path of another table, which CREATE TABLE LIKE hands back. */
  private static CatalogBaseTable unnamed(CatalogBaseTable table) {
    Map<String, String> options = new HashMap<>(table.getOptions());
    if (!options.remove(FactoryUtil.CONNECTOR.key(), CatalogTableFactory.IDENTIFIER)) {
      return table;
    }
    options.remove(CoreOptions.PATH.key());
    return switch (table) {
      case CatalogTable plain -> plain.copy(options);
      case CatalogMaterializedTable materialized -> materialized.copy(options);
      default -> table;
    };
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws TableAlreadyExistException, DatabaseNotExistException {
    creating.set(path.getFullName());
    try {
      super.createTable(path, unnamed(table), ignoreIfExists);
    } finally {
      creating.remove();
    }
  }

  @Override
  protected Schema buildPaimonSchema(CatalogBaseTable table, Map<String, String> options) {
    String name = creating.get();
    WeftOptions.check(name, options);
    Schema declared = super.buildPaimonSchema(table, options);
    if (declared.primaryKeys().isEmpty()
        && Configuration.fromMap(options).get(ChangelogTable.ENABLED)) {
      throw WeftTableSource.lacksKey(name);
    }
    return WideLayout.isWide(options) ? WideLayout.store(name, declared) : declared;
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable altered, boolean ignoreIfNotExists)
      throws TableNotExistException {
    if (!alterWide(path, altered, List.of())) {
      super.alterTable(path, altered, ignoreIfNotExists);
    }
  }

  @Override
  public void alterTable(
      ObjectPath path,
      CatalogBaseTable altered,
      List<TableChange> changes,
      boolean ignoreIfNotExists)
      throws TableNotExistException {
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetOption set
          && set.getKey().equals(FactoryUtil.CONNECTOR.key())) {
        throw Alterations.refusal(
            path.getFullName(),
            "set 'connector'",
            "a table's catalog decides that, and Paimon would store it",
            "Leave it as it is");
      }
    }
    if (!alterWide(path, altered, changes)) {
      super.alterTable(path, altered, changes, ignoreIfNotExists);
    }
  }

  /** Alters the table if it is wide, and otherwise only checks the change. */
  private boolean alterWide(ObjectPath path, CatalogBaseTable altered, List<TableChange> changes)
      throws TableNotExistException {
    String name = path.getFullName();
    if (!tableExists(path)) {
      return false;
    }
    if (!(getTable(path) instanceof DataCatalogTable current
        && current.table() instanceof FileStoreTable stored
        && stored.options().containsKey(WideLayout.VERSION_KEY))) {
      Alterations.checkPlain(name, altered.getOptions());
      return false;
    }
    if (!(altered instanceof ResolvedCatalogTable resolved)) {
      throw Alterations.refusal(
          name, "run ALTER TABLE", "the new table is not resolved", "Use SQL");
    }
    // Options made from a cached declaration would undo another session's change.
    if (stored.schemaManager().latest().orElseThrow().id() != stored.schema().id()) {
      catalog().invalidateTable(toIdentifier(path));
      throw Alterations.refusal(
          name,
          "run ALTER TABLE",
          "another session has just changed it",
          "Run the statement again");
    }
    Alterations forPaimon = Alterations.of(current, resolved, changes);
    super.alterTable(path, forPaimon.table(), forPaimon.changes(), false);
    return true;
  }
}
