package io.weft.cli;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.Reference;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink inside this process, listening on loopback only.
 *
 * <p>Each job gets a cluster of its own with as many slots as it needs, so a script can set any
 * parallelism or memory size. Closing, or Ctrl-C, cancels the jobs and deletes {@link #directory}.
 */
public final class EmbeddedFlink implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedFlink.class);

  private static final Configuration LOOPBACK =
      Configuration.fromMap(
          Map.of(
              "jobmanager.bind-host", "127.0.0.1",
              "jobmanager.rpc.address", "127.0.0.1",
              "taskmanager.bind-host", "127.0.0.1",
              "taskmanager.host", "127.0.0.1",
              "rest.bind-address", "127.0.0.1",
              "rest.address", "127.0.0.1"));

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "execution.target", "local",
          // Otherwise execute() would return while its job still runs.
          "execution.attached", "true",
          "parallelism.default", "1",
          // With checkpoints on, Flink's default would retry a bad row for ever, in silence.
          "restart-strategy.type", "none",
          "taskmanager.memory.managed.size", "512 mb");

  /** Loading it takes longer than starting a cluster, so all clusters share it. */
  private static final RpcSystem RPC = loadRpc();

  private static volatile boolean interrupted;

  private final Path directory;
  private final Map<JobID, Job> jobs = new ConcurrentHashMap<>();
  private final Thread onInterrupt;
  private boolean closed;

  public EmbeddedFlink() throws IOException {
    directory = Files.createTempDirectory("weft-");
    onInterrupt = ShutdownHookUtil.addShutdownHook(this::interrupt, "Weft", LOG);
  }

  /** Flink unpacks a large jar for this. Closing it at exit would race with cancelling the jobs. */
  private static RpcSystem loadRpc() {
    try {
      File unpacked = Files.createTempDirectory("weft-rpc-").toFile();
      ShutdownHookUtil.addShutdownHook(() -> FileUtils.deleteDirectory(unpacked), "Weft RPC", LOG);
      return RpcSystem.load(new Configuration().set(CoreOptions.TMP_DIRS, unpacked.getPath()));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot create a temporary directory.", e);
    }
  }

  /** A scratch directory, which also holds Flink's temporary files. */
  public Path directory() {
    return directory;
  }

  /** Whether the user has stopped the process, which makes whatever was running fail. */
  static boolean interrupted() {
    return interrupted;
  }

  Configuration defaults() {
    Configuration defaults = Configuration.fromMap(DEFAULTS);
    defaults.addAll(LOOPBACK);
    defaults.set(WebOptions.TMP_DIR, directory.toString());
    return defaults.set(CoreOptions.TMP_DIRS, directory.toString());
  }

  /** An environment whose jobs run here. */
  public StreamExecutionEnvironment environment() {
    return environment(defaults(), EmbeddedFlink.class.getClassLoader());
  }

  StreamExecutionEnvironment environment(Configuration configuration, ClassLoader loader) {
    return new StreamExecutionEnvironment(new Executors(), configuration, loader);
  }

  Job job(JobClient client) {
    Job job = jobs.get(client.getJobID());
    if (job == null) {
      throw new IllegalArgumentException("Cannot find job " + client.getJobID() + ".");
    }
    return job;
  }

  private synchronized Job submit(Pipeline pipeline, Configuration settings, ClassLoader loader)
      throws Exception {
    if (closed) {
      throw new IllegalStateException("Cannot start a job: Flink is shutting down.");
    }
    StreamGraph graph = PipelineExecutorUtils.getStreamGraph(pipeline, settings);
    graph.serializeUserDefinedInstances();
    Configuration configuration = new Configuration(settings);
    configuration.addAll(LOOPBACK);
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumSlotsPerTaskManager(slots(graph))
                .withRandomPorts()
                .build(),
            () -> Reference.borrowed(RPC));
    try {
      cluster.start();
      Job job = new Job(cluster, graph, loader);
      jobs.put(job.client().getJobID(), job);
      return job;
    } catch (Exception e) {
      cluster.close();
      throw e;
    }
  }

  /** A batch job's tasks can take turns, and slots divide the managed memory between them. */
  private static int slots(StreamGraph graph) {
    int widest = Math.max(1, graph.getMaximumParallelism());
    return graph.getJobType() == JobType.BATCH
        ? Math.min(widest, Runtime.getRuntime().availableProcessors())
        : widest;
  }

  private void interrupt() throws IOException {
    interrupted = true;
    close();
    System.err.println("Cancelled.");
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      closed = true;
      jobs.values().forEach(Job::close);
      FileUtils.deleteDirectory(directory.toFile());
      ShutdownHookUtil.removeShutdownHook(onInterrupt, "Weft", LOG);
    }
  }

  /** Sends every job here, whatever {@code execution.target} says. */
  private final class Executors implements PipelineExecutorServiceLoader, PipelineExecutorFactory {
    @Override
    public PipelineExecutorFactory getExecutorFactory(Configuration configuration) {
      return this;
    }

    @Override
    public Stream<String> getExecutorNames() {
      return Stream.of(getName());
    }

    @Override
    public String getName() {
      return "embedded";
    }

    @Override
    public boolean isCompatibleWith(Configuration configuration) {
      return true;
    }

    @Override
    public PipelineExecutor getExecutor(Configuration configuration) {
      return (pipeline, settings, loader) ->
          CompletableFuture.completedFuture(submit(pipeline, settings, loader).client());
    }
  }
}
