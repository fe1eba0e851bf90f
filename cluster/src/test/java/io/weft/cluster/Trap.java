package io.weft.cluster;

import io.weft.core.store.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * Holds up or fails a cluster's file accesses. The test sets it by writing a file, which the
 * cluster's processes read at each access. An access is described as its verb and path, its
 * thread's name and its stack.
 */
record Trap(Path file) {
  /** What a thread dump shows of a thread that is held. */
  static final String HELD = "Trap\\.await";

  private static final String PROPERTY = "weft.trap";
  private static final Map<List<String>, AtomicInteger> MATCHES = new ConcurrentHashMap<>();

  /** The option that subjects a JVM to this trap. */
  String jvmOption() {
    return "-D" + PROPERTY + "=" + file;
  }

  /**
   * Holds the accesses that match, after each process's first {@code skipped}, until the trap is
   * changed.
   */
  void hold(String access, int skipped) throws IOException {
    set(access, "hold", skipped);
  }

  void fail(String access, int percent) throws IOException {
    set(access, "fail", percent);
  }

  private void set(String access, String action, int number) throws IOException {
    Files.deleteIfExists(sprung());
    List<String> rule =
        List.of(access, action, Integer.toString(number), UUID.randomUUID().toString());
    Files.move(
        Files.write(file.resolveSibling("next-trap"), rule), file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Whether it has caught an access since it was set. */
  boolean hasSprung() {
    return Files.exists(sprung());
  }

  void clear() throws IOException {
    Files.deleteIfExists(file);
  }

  /** Called before an access goes ahead. */
  static void pass(String access) throws IOException {
    String path = System.getProperty(PROPERTY);
    if (path != null) {
      new Trap(Path.of(path)).apply(access);
    }
  }

  private void apply(String access) throws IOException {
    for (List<String> rule = rule();
        !rule.isEmpty() && matches(rule.getFirst(), access);
        rule = rule()) {
      int number = Integer.parseInt(rule.get(2));
      boolean fails = rule.get(1).equals("fail");
      if (fails
          ? ThreadLocalRandom.current().nextInt(100) >= number
          : MATCHES.computeIfAbsent(rule, _ -> new AtomicInteger()).getAndIncrement() < number) {
        return;
      }
      Files.write(sprung(), List.of(access));
      if (fails) {
        throw new IOException("The trap refuses to " + access);
      }
      awaitChange(rule);
    }
  }

  private static boolean matches(String pattern, String access) {
    Thread thread = Thread.currentThread();
    return Pattern.compile(pattern)
        .matcher(access + " " + thread.getName() + " " + Arrays.toString(thread.getStackTrace()))
        .lookingAt();
  }

  private void awaitChange(List<String> rule) throws IOException {
    while (rule().equals(rule)) {
      Workers.checkInterrupt();
      LockSupport.parkNanos(10_000_000);
    }
  }

  private List<String> rule() throws IOException {
    try {
      return file.toFile().exists() ? Files.readAllLines(file) : List.of();
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }

  private Path sprung() {
    return file.resolveSibling("sprung");
  }
}
