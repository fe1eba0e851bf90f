package io.weft.sql.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.FileUtils;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.flink.FlinkCatalog;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A temporary warehouse for each test, and SQL sessions on it. Use it as a field with
 * {@code @RegisterExtension}. Jobs that still run after the test are cancelled.
 */
public final class Lake implements BeforeEachCallback, AfterEachCallback {

  private final List<Job> jobs = new ArrayList<>();
  private final List<String> declared = new ArrayList<>();
  private Path directory;
  private Session batch;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    directory = Files.createTempDirectory("weft-test");
    batch = null;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    jobs.forEach(Job::cancel);
    jobs.clear();
    declared.clear();
    FileUtils.deleteDirectoryQuietly(directory.toFile());
  }

  public Path directory() {
    return directory;
  }

  /** The test's one session in batch mode, with parallelism 1. */
  public Session batch() {
    if (batch == null) {
      batch = session("weft-paimon", RuntimeExecutionMode.BATCH, 1);
    }
    return batch;
  }

  /**
   * A new session in streaming mode. Its jobs do not restart, and take checkpoints only on {@link
   * Job#commit}, unless {@link Session#set} says otherwise.
   */
  public Session streaming(int parallelism) {
    return session("weft-paimon", RuntimeExecutionMode.STREAMING, parallelism);
  }

  /** A new session in streaming mode, whose jobs have checkpoints turned off. */
  public Session withoutCheckpoints(int parallelism) {
    return session("weft-paimon", RuntimeExecutionMode.STREAMING, parallelism, false);
  }

  /** A new session whose current catalog, {@code lake}, is of the given type. */
  public Session session(String catalogType, RuntimeExecutionMode mode, int parallelism) {
    return session(catalogType, mode, parallelism, mode == RuntimeExecutionMode.STREAMING);
  }

  private Session session(
      String catalogType, RuntimeExecutionMode mode, int parallelism, boolean checkpointed) {
    Configuration config =
        new Configuration()
            .set(ExecutionOptions.RUNTIME_MODE, mode)
            .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(5))
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    if (checkpointed) {
      config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(365));
    }
    StreamTableEnvironment tables =
        StreamTableEnvironment.create(
            Cluster.environment(config, parallelism),
            EnvironmentSettings.newInstance().withConfiguration(config).build());
    return new Session(tables, jobs::add)
        .execute(
            """
            CREATE CATALOG lake WITH (
              'type' = '%s', 'warehouse' = '%s', 'cache-enabled' = 'false',
              -- Copying Hadoop's defaults with each table would take a fifth of the tests' time.
              'hadoop-load-default-config' = 'false',
              'table-default.continuous.discovery-interval' = '20 ms')
            """
                .formatted(catalogType, directory.resolve("warehouse").toUri()),
            "USE CATALOG lake")
        .execute(declared.toArray(String[]::new));
  }

  /**
   * Creates a table in the lake. One with a connector is declared in this session and all later
   * ones instead.
   */
  public Session create(Session session, String ddl) {
    if (!ddl.contains("'connector'")) {
      return session.execute(ddl);
    }
    String temporary = ddl.replace("CREATE TABLE", "CREATE TEMPORARY TABLE");
    declared.add(temporary);
    return session.execute(temporary);
  }

  /** Fully compacts a table with Paimon's own code, as a separate job would. */
  public void compact(String name) {
    FileStoreTable table = table(name);
    BatchWriteBuilder builder = table.copy(Map.of("write-only", "false")).newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (BucketEntry bucket : table.newSnapshotReader().bucketEntries()) {
        write.compact(bucket.partition(), bucket.bucket(), true);
      }
      commit.commit(write.prepareCommit());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** A table of the default database as Paimon stores it. */
  public FileStoreTable table(String name) {
    var catalog = (FlinkCatalog) batch().tables().getCatalog("lake").orElseThrow();
    try {
      return (FileStoreTable) catalog.catalog().getTable(Identifier.create("default", name));
    } catch (Catalog.TableNotExistException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
