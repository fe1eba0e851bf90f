package io.weft.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A process and its descendants, as Linux accounts for them. */
record ProcessTree(long root) {
  private static final double TICKS_PER_SECOND = 100;

  /** The CPU time of all of them so far, with those that have exited. NaN on other systems. */
  double cpuSeconds() {
    if (!Files.exists(stat(root))) {
      return Double.NaN;
    }
    // A child's time moves to its parent when it exits, so a sum counts only if none did meanwhile.
    while (true) {
      List<Long> members = members();
      double ticks = members.stream().mapToDouble(ProcessTree::ticks).sum();
      if (members.equals(members())) {
        return ticks / TICKS_PER_SECOND;
      }
    }
  }

  private List<Long> members() {
    Stream<ProcessHandle> descendants =
        ProcessHandle.of(root).stream().flatMap(ProcessHandle::descendants);
    return Stream.concat(Stream.of(root), descendants.map(ProcessHandle::pid)).sorted().toList();
  }

  /** The sum of utime, stime, cutime and cstime: fields 14 to 17, where the name is field 2. */
  private static double ticks(long pid) {
    try {
      String stat = Files.readString(stat(pid));
      String[] fromThird = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return Arrays.stream(fromThird, 11, 15).mapToDouble(Double::parseDouble).sum();
    } catch (IOException exited) {
      return Double.NaN;
    }
  }

  private static Path stat(long pid) {
    return Path.of("/proc", String.valueOf(pid), "stat");
  }
}
