package io.weft.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What jobs have left in a process that runs none. */
final class Remains {
  /** Pools that Flink, Paimon and the JDK start on first use and share among all jobs. */
  private static final Pattern SHARED =
      Pattern.compile(
          "(flink|Flink|cluster-io|jobmanager|RpcService|ForkJoinPool|C[12] Compiler|process reaper"
              + "|AsyncOutputStream|MANIFEST-READ|FILE-OPERATION).*");

  /** The connections between Flink's processes, which stay open for the next job. */
  private static final int FLINK_SOCKETS = 6;

  private final Jvm jvm;
  private final Path temporaryDirectory;
  private final List<String> threads;
  private final List<String> open;

  /** Notes what the process holds before its first job. */
  Remains(Jvm jvm, Path temporaryDirectory) throws IOException {
    this.jvm = jvm;
    this.temporaryDirectory = temporaryDirectory;
    threads = jvm.threads();
    open = jvm.openFiles();
  }

  /** A line for each thread, file and class loader that is left. */
  List<String> list() throws IOException {
    List<String> left = new ArrayList<>();
    long loaders = jvm.instances("org.apache.flink.util.ChildFirstClassLoader");
    if (loaders > 0) {
      left.add("class loaders: " + loaders);
    }
    List<String> started = added(threads, jvm.threads());
    // The timer of a TaskManager's slots starts with the first slot, and has no name of its own.
    started.stream()
        .filter(name -> name.matches("pool-\\d+-thread-1"))
        .findFirst()
        .ifPresent(started::remove);
    for (String thread : started) {
      if (!SHARED.matcher(thread).matches()) {
        left.add("thread " + thread);
      }
    }
    List<String> opened = added(open, jvm.openFiles());
    opened.stream()
        .filter(
            file -> file.startsWith("/") && !file.matches("/dev/u?random|.*/repository/.*\\.jar"))
        .forEach(file -> left.add("open " + file));
    long sockets = opened.stream().filter(file -> file.startsWith("socket:")).count();
    if (sockets > FLINK_SOCKETS) {
      left.add("sockets: " + sockets);
    }
    try (Stream<Path> files = Files.list(temporaryDirectory);
        Stream<String> mapped = Files.lines(jvm.proc("maps"))) {
      // RocksDB's library is loaded once for the process.
      Stream.concat(files.map(Path::toString), mapped)
          .filter(name -> name.contains("/weft-cache-") && !name.contains("/library/"))
          .forEach(name -> left.add("file " + name));
    }
    return left;
  }

  private static List<String> added(List<String> before, List<String> now) {
    List<String> added = new ArrayList<>(now);
    before.forEach(added::remove);
    return added;
  }
}
