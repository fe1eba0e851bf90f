package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a TaskManager holds that could leak, and how much it may grow in a soak. */
enum Gauge {
  HEAP_KB(6 << 10),
  TRACKED_NATIVE_KB(12 << 10),
  ANONYMOUS_RSS_KB(40 << 10),
  DISK_KB(16 << 10),
  MAPPED_SPILL_FILES(8),
  OPEN_FILES(8),
  THREADS(8);

  /** A soak's samples fall into this many parts. The first is its warm-up. */
  static final int PARTS = 6;

  final long tolerance;

  Gauge(long tolerance) {
    this.tolerance = tolerance;
  }

  long read(Rig rig, int taskManager) throws IOException {
    Jvm jvm = rig.cluster.taskManagers().get(taskManager);
    return switch (this) {
      // A histogram collects first, and counts nothing that is allocated afterwards.
      case HEAP_KB -> number(jvm.jcmd("GC.class_histogram"), "Total +\\d+ +(\\d+)") >> 10;
      case TRACKED_NATIVE_KB -> {
        String summary = jvm.jcmd("VM.native_memory");
        yield number(summary, "Total:.* committed=(\\d+)KB")
            - number(summary, "Java Heap .* committed=(\\d+)KB");
      }
      case ANONYMOUS_RSS_KB -> number(Files.readString(jvm.proc("status")), "RssAnon:\\s+(\\d+)");
      case DISK_KB ->
          (size(rig.spill.directory.toFile(), "weft-cache-" + jvm.pid() + "-")
                  + size(rig.cluster.temporaryDirectory(taskManager).toFile(), ""))
              >> 10;
      case MAPPED_SPILL_FILES ->
          Files.readAllLines(jvm.proc("maps")).stream()
              .filter(line -> line.contains("/weft-cache-"))
              .count();
      case OPEN_FILES -> jvm.openFiles().size();
      case THREADS -> number(Files.readString(jvm.proc("status")), "Threads:\\s+(\\d+)");
    };
  }

  /**
   * The median of each part. Medians overlook the reloads, which hold two of everything for a
   * moment.
   */
  static List<Long> medians(List<Long> samples) {
    return IntStream.range(0, PARTS)
        .mapToObj(part ->
            samples.subList(part * samples.size() / PARTS, (part + 1) * samples.size() / PARTS))
        .map(part -> part.stream().sorted().toList().get(part.size() / 2))
        .toList();
  }

  /** Whether the last part is within the tolerance of the one after the warm-up. */
  boolean isFlat(List<Long> samples) {
    List<Long> medians = medians(samples);
    return medians.getLast() - medians.get(1) <= tolerance;
  }

  private static long number(String text, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("%s in %s", pattern, text).isTrue();
    return Long.parseLong(found.group(1));
  }

  /** The bytes under a directory's entries with this prefix. Files may go meanwhile. */
  private static long size(File directory, String prefix) {
    File[] entries = directory.listFiles((_, name) -> name.startsWith(prefix));
    return entries == null
        ? directory.length()
        : Stream.of(entries).mapToLong(entry -> size(entry, "")).sum();
  }
}
