package io.weft.cluster;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.cli.CliFrontend;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessSpec;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.jobmanager.JobManagerProcessSpec;
import org.apache.flink.runtime.jobmanager.JobManagerProcessUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;
import org.apache.flink.runtime.util.config.memory.ProcessMemoryUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * A JobManager and two TaskManagers on loopback, each a process, with the memory limits and class
 * loading of Flink's distribution. Their logs and temporary files are under one directory.
 */
final class FlinkCluster implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(5);
  static final int TASK_MANAGERS = 2;
  private static final Pattern SPACE = Pattern.compile(" +");

  /** The packages that the distribution opens. */
  private static final List<String> OPENED =
      List.of(
          "java.io",
          "java.lang",
          "java.lang.reflect",
          "java.net",
          "java.nio",
          "java.text",
          "java.time",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "sun.net.util",
          "sun.nio.ch");

  private final Path home;
  private final Lib lib;
  private final List<Path> moreLib;
  private final Configuration config;
  private final List<Jvm> started = new ArrayList<>();
  private final Jvm[] taskManagers = new Jvm[TASK_MANAGERS];
  private final Jvm jobManager;
  private final RestClusterClient<StandaloneClusterId> client;

  /**
   * Returns at once; the first job waits for the processes.
   *
   * @param settings entries of {@code config.yaml}; {@code env.java.opts.all} adds JVM options
   */
  FlinkCluster(Path home, Lib lib, Map<String, String> settings) throws Exception {
    this(home, lib, List.of(), settings);
  }

  /** The same with further jars or directories on each process's class path. */
  FlinkCluster(Path home, Lib lib, List<Path> moreLib, Map<String, String> settings)
      throws Exception {
    this.home = home;
    this.moreLib = moreLib;
    this.lib = lib;
    config = Configuration.fromMap(defaults(home));
    settings.forEach(config::setString);
    Files.createDirectories(home);
    Files.write(
        home.resolve("config.yaml"), ConfigurationUtils.convertConfigToWritableLines(config, true));
    JobManagerProcessSpec memory = JobManagerProcessUtils.processSpecFromConfig(config);
    jobManager =
        daemon(
            "jobmanager",
            StandaloneSessionClusterEntrypoint.class,
            JobManagerProcessUtils.generateJvmParametersStr(memory, config),
            JobManagerProcessUtils.generateDynamicConfigsStr(memory));
    for (int i = 0; i < TASK_MANAGERS; i++) {
      startTaskManager(i);
    }
    client = new RestClusterClient<>(config, StandaloneClusterId.getInstance());
  }

  private static Map<String, String> defaults(Path home) throws IOException {
    Map<String, String> all = new HashMap<>();
    for (String host :
        List.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host",
            "rest.bind-address",
            "rest.address")) {
      all.put(host, "localhost");
    }
    try (ServerSocket rpc = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket rest = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      all.put("jobmanager.rpc.port", Integer.toString(rpc.getLocalPort()));
      all.put("rest.port", Integer.toString(rest.getLocalPort()));
    }
    all.put("execution.target", "remote");
    all.put("jobmanager.memory.process.size", "1600m");
    all.put("taskmanager.memory.process.size", "1728m");
    all.put("taskmanager.numberOfTaskSlots", "2");
    all.put("taskmanager.load-balance.mode", "SLOTS");
    all.put("execution.checkpointing.dir", home.resolve("checkpoints").toUri().toString());
    all.put("execution.checkpointing.savepoint-dir", home.resolve("savepoints").toUri().toString());
    // On a busy machine, a first deployment takes longer than Flink would wait.
    all.put("pekko.ask.timeout", "2 min");
    // These only make the cluster notice things sooner.
    all.put("heartbeat.interval", "1 s");
    all.put("cluster.registration.error-delay", "200 ms");
    all.put("rest.retry.delay", "200 ms");
    all.put("rest.retry.max-attempts", "600");
    all.put("web.refresh-interval", "100 ms");
    all.put("rest.cache.checkpoint-statistics.timeout", "100 ms");
    all.put("env.java.opts.all", "-XX:TieredStopAtLevel=1");
    return all;
  }

  Jvm jobManager() {
    return jobManager;
  }

  List<Jvm> taskManagers() {
    return List.of(taskManagers);
  }

  /** Where a TaskManager, and each that takes its place, keeps its temporary files. */
  Path temporaryDirectory(int taskManager) {
    return home.resolve("taskmanager" + taskManager);
  }

  /** Starts a TaskManager in the place of one that is closed. */
  void startTaskManager(int index) throws IOException {
    TaskExecutorProcessSpec memory = TaskExecutorProcessUtils.processSpecFromConfig(config);
    taskManagers[index] =
        daemon(
            "taskmanager" + index,
            TaskManagerRunner.class,
            "-XX:+UseG1GC " + ProcessMemoryUtils.generateJvmParametersStr(memory),
            TaskExecutorProcessUtils.generateDynamicConfigsStr(memory));
  }

  /** An environment that plans in the test's JVM and runs its jobs on this cluster. */
  StreamTableEnvironment tables(Map<String, String> settings) {
    Configuration job = new Configuration(config);
    if (!lib.hasWeft()) {
      job.setString("pipeline.jars", Lib.WEFT_JAR.toUri().toString());
    }
    settings.forEach(job::setString);
    return StreamTableEnvironment.create(
        new StreamExecutionEnvironment(job),
        EnvironmentSettings.newInstance().withConfiguration(job).build());
  }

  RemoteJob job(TableResult submitted) {
    return new RemoteJob(client, submitted.getJobClient().orElseThrow().getJobID());
  }

  /** Does what {@code bin/flink run --detached} does, and returns the jobs that then run. */
  List<RemoteJob> run(Path jar, Class<?> main, String... arguments) throws Exception {
    List<String> words = new ArrayList<>(List.of(CliFrontend.class.getName(), "run", "--detached"));
    words.addAll(List.of("--class", main.getName(), jar.toString()));
    words.addAll(List.of(arguments));
    try (Jvm cli = java("client", words)) {
      cli.finish();
      return Pattern.compile("submitted with JobID (\\w+)")
          .matcher(cli.log())
          .results()
          .map(found -> new RemoteJob(client, JobID.fromHexString(found.group(1))))
          .toList();
    }
  }

  private Jvm daemon(String name, Class<?> main, String options, String dynamicSettings)
      throws IOException {
    List<String> words = new ArrayList<>(SPACE.splitAsStream(options.strip()).toList());
    words.addAll(List.of(main.getName(), "--configDir", home.toString()));
    words.addAll(SPACE.splitAsStream(dynamicSettings.strip()).toList());
    return java(name, words);
  }

  private Jvm java(String name, List<String> rest) throws IOException {
    StringJoiner classPath = new StringJoiner(File.pathSeparator).add(lib.classPath());
    moreLib.forEach(entry -> classPath.add(entry.toString()));
    List<String> words = new ArrayList<>(List.of("-cp", classPath.toString()));
    OPENED.forEach(opened -> words.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED"));
    words.addAll(
        List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"));
    words.addAll(SPACE.splitAsStream(config.getString("env.java.opts.all", "")).toList());
    // Flink's own option does not reach this limit, which a busy machine exceeds.
    words.add("-Dpekko.remote.classic.startup-timeout=2m");
    words.add("-Djava.io.tmpdir=" + Files.createDirectories(home.resolve(name)));
    words.add("-Dlog4j2.configurationFile=" + getClass().getResource("/cluster-log4j2.properties"));
    words.addAll(rest);
    Jvm jvm = new Jvm(words, home, home.resolve("%s-%d.log".formatted(name, started.size())));
    started.add(jvm);
    return jvm;
  }

  @Override
  public void close() {
    client.close();
    started.forEach(Jvm::close);
  }
}
