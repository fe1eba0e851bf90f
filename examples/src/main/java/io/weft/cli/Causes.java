package io.weft.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Turns a chain of exceptions into the few lines that tell a user what went wrong. */
final class Causes {
  /** Flink wraps a task's failure in many layers that say only that the job failed. */
  private static final int INNERMOST = 3;

  /** A syntax error goes on to list every token that would have been valid. */
  private static final int LINES_PER_CAUSE = 8;

  private static final List<String> WRAPPERS =
      List.of(
          "Job execution failed",
          "Recovery is suppressed",
          "Global failure triggered",
          "Failed to fetch",
          "Failed to wait job finish",
          "Failed to execute sql",
          "Could not forward element",
          "One or more fetchers",
          "SplitFetcher thread");

  private Causes() {}

  static String describe(Throwable failure) {
    List<String> causes = new ArrayList<>();
    String outermost = message(failure);
    String previous = outermost;
    for (Throwable cause : ExceptionUtils.getThrowableList(failure.getCause())) {
      String message = message(cause);
      boolean repeatsItsCause = message.equals(String.valueOf(cause.getCause()).strip());
      if (!repeatsItsCause
          && !previous.contains(message)
          && WRAPPERS.stream().noneMatch(message::startsWith)) {
        causes.add(message);
        previous = message;
      }
    }
    return Secrets.hide(
        outermost
            + causes.stream()
                .skip(Math.max(0, causes.size() - INNERMOST))
                .map(message -> "\nCause: " + shorten(message))
                .collect(Collectors.joining()));
  }

  private static String message(Throwable cause) {
    String message = cause.getMessage();
    return message == null ? cause.toString() : message.strip();
  }

  private static String shorten(String message) {
    List<String> lines = message.lines().filter(line -> !line.isBlank()).toList();
    return lines.stream().limit(LINES_PER_CAUSE).collect(Collectors.joining("\n  "))
        + (lines.size() > LINES_PER_CAUSE ? "\n  ..." : "");
  }
}
