package io.weft.cli;

import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.api.internal.TableResultUtils;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.factories.PlannerFactoryUtil;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.command.ResetOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.resource.ResourceManager;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.FlinkUserCodeClassLoaders;

/**
 * Catalogs, functions and settings that last from one SQL statement to the next.
 *
 * <p>A Flink table environment is tied to one runtime mode and never forgets a setting. So, as in
 * Flink's SQL gateway, each statement gets a new one around the session's state, and {@code SET}
 * and {@code RESET} work for every key.
 */
public final class Session implements AutoCloseable {
  private final EmbeddedFlink flink;
  private final TableConfig config = TableConfig.getDefault();
  private final ModuleManager modules = new ModuleManager();
  private final ResourceManager resources;
  private final CatalogManager catalogs;
  private final FunctionCatalog functions;

  public Session(EmbeddedFlink flink) {
    this(flink, inMemoryCatalog());
  }

  /** A session in which names without a catalog refer to {@code defaultCatalog}. */
  public Session(EmbeddedFlink flink, Catalog defaultCatalog) {
    this.flink = flink;
    Configuration defaults = flink.defaults();
    config.setRootConfiguration(defaults);
    resources =
        new ResourceManager(
            defaults,
            FlinkUserCodeClassLoaders.create(new URL[0], Session.class.getClassLoader(), defaults));
    ClassLoader loader = resources.getUserClassLoader();
    catalogs =
        CatalogManager.newBuilder()
            .classLoader(loader)
            .config(config)
            .defaultCatalog("default_catalog", defaultCatalog)
            .catalogStoreHolder(
                CatalogStoreHolder.newBuilder()
                    .catalogStore(new GenericInMemoryCatalogStore())
                    .config(config)
                    .classloader(loader)
                    .build())
            .build();
    functions = new FunctionCatalog(config, resources, catalogs, modules);
  }

  private static Catalog inMemoryCatalog() {
    return new GenericInMemoryCatalog("default_catalog", "default_database");
  }

  /** The SQL string literal for {@code text}. */
  public static String literal(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  public void set(String key, String value) {
    config.set(key, value);
  }

  /** Runs one statement. If it is a job, it has only been started when this returns. */
  public TableResultInternal execute(String sql) {
    TableEnvironmentImpl tables = tables();
    return switch (tables.getParser().parse(sql).getFirst()) {
      case SetOperation set when set.getKey().isEmpty() -> settings();
      case SetOperation set -> {
        set(set.getKey().orElseThrow().strip(), set.getValue().orElseThrow().strip());
        yield TableResultImpl.TABLE_RESULT_OK;
      }
      case ResetOperation reset -> {
        Configuration settings = config.getConfiguration();
        reset
            .getKey()
            .map(List::of)
            .orElse(List.copyOf(settings.keySet()))
            .forEach(settings::removeKey);
        yield TableResultImpl.TABLE_RESULT_OK;
      }
      case Operation other -> tables.executeInternal(other);
    };
  }

  /** Starts an {@code INSERT} or a statement set. */
  public Job start(String sql) {
    return job(execute(sql).getJobClient().orElseThrow());
  }

  /** A job that was started from {@link #tables}. */
  public Job job(JobClient client) {
    return flink.job(client);
  }

  public String explain(String sql) {
    return tables().explainSql(sql);
  }

  boolean isStreaming() {
    return config.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
  }

  TableConfig config() {
    return config;
  }

  private TableResultInternal settings() {
    Map<String, String> settings =
        new TreeMap<>(ConfigurationUtils.hideSensitiveValues(configuration().toMap()));
    return TableResultUtils.buildTableResult(
        new String[] {"key", "value"},
        new DataType[] {DataTypes.STRING(), DataTypes.STRING()},
        settings.entrySet().stream()
            .map(setting -> new Object[] {setting.getKey(), setting.getValue()})
            .toArray(Object[][]::new));
  }

  private Configuration configuration() {
    Configuration configuration = flink.defaults();
    configuration.addAll(config.getConfiguration());
    return configuration;
  }

  /** An environment with the session's state and its current settings. */
  public StreamTableEnvironmentImpl tables() {
    ClassLoader loader = resources.getUserClassLoader();
    StreamExecutionEnvironment environment = flink.environment(configuration(), loader);
    Executor executor = StreamTableEnvironmentImpl.lookupExecutor(loader, environment);
    Planner planner =
        PlannerFactoryUtil.createPlanner(executor, config, loader, modules, catalogs, functions);
    return new StreamTableEnvironmentImpl(
        catalogs,
        modules,
        resources,
        functions,
        config,
        environment,
        planner,
        executor,
        isStreaming());
  }

  @Override
  public void close() throws IOException {
    catalogs.listCatalogs().forEach(name -> catalogs.getCatalog(name).ifPresent(Catalog::close));
    resources.close();
  }
}
