package io.weft.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Java process that a test has started, and what can be seen of it from outside. */
final class Jvm implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Jvm.class);
  private static final Path BIN = Path.of(System.getProperty("java.home"), "bin");
  private static final Pattern THREAD = Pattern.compile("^\"(.*)\" #\\d+", Pattern.MULTILINE);

  private final Process process;
  private final Path log;
  private final Thread hook;

  Jvm(List<String> arguments, Path config, Path log) throws IOException {
    List<String> command = new ArrayList<>(List.of(BIN.resolve("java").toString()));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("FLINK_CONF_DIR", config.toString());
    this.log = log;
    process = builder.start();
    hook = ShutdownHookUtil.addShutdownHook(process::destroyForcibly, log.toString(), LOG);
  }

  long pid() {
    return process.pid();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Waits for the process to end by itself, and fails unless it succeeds. */
  void finish() throws IOException, InterruptedException {
    boolean ended = process.waitFor(FlinkCluster.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(ended && process.exitValue() == 0).as(log()).isTrue();
  }

  String log() throws IOException {
    return logFrom(0);
  }

  /** Gives, each time it is asked, all that has been logged since this call. */
  Callable<String> logFromNow() throws IOException {
    long size = Files.size(log);
    return () -> logFrom(size);
  }

  private String logFrom(long offset) throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(offset);
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** The names of the live Java threads. */
  List<String> threads() throws IOException {
    return THREAD.matcher(jcmd("Thread.print")).results().map(found -> found.group(1)).toList();
  }

  /** Whether one thread's name and stack, as a thread dump has them, hold a match just now. */
  boolean hasThread(String pattern) throws IOException {
    return Pattern.compile("\n\n")
        .splitAsStream(jcmd("Thread.print"))
        .anyMatch(Pattern.compile(pattern, Pattern.DOTALL).asPredicate());
  }

  /** What the process has open: files by their paths, and sockets and pipes by their numbers. */
  List<String> openFiles() throws IOException {
    List<String> open = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(proc("fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          open.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException closedMeanwhile) {
          LOG.debug("{} was closed", descriptor);
        }
      }
    }
    return open;
  }

  /** One of the process's files under {@code /proc}, such as {@code status} or {@code maps}. */
  Path proc(String name) {
    return Path.of("/proc", Long.toString(pid()), name);
  }

  /** How many objects of classes whose names match survive a full collection. */
  long instances(String className) throws IOException {
    return Pattern.compile("^ *\\d+: +(\\d+) +\\d+ +(" + className + ")( .*)?$", Pattern.MULTILINE)
        .matcher(jcmd("GC.class_histogram"))
        .results()
        .mapToLong(found -> Long.parseLong(found.group(1)))
        .sum();
  }

  String jcmd(String command) throws IOException {
    Process tool =
        new ProcessBuilder(BIN.resolve("jcmd").toString(), Long.toString(pid()), command)
            .redirectErrorStream(true)
            .start();
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertThat(tool.onExit().join().exitValue()).as(output).isZero();
    return output;
  }

  /** Kills the process, which gets no chance to tidy up. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    ShutdownHookUtil.removeShutdownHook(hook, log.toString(), LOG);
  }
}
