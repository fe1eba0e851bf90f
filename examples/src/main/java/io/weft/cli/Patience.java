package io.weft.cli;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Waits for running jobs to bring something about. */
public final class Patience {
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final Duration PAUSE = Duration.ofMillis(50);

  /** It may act, as well as look. */
  @FunctionalInterface
  public interface Condition {
    boolean holds() throws InterruptedException;
  }

  private final List<Job> jobs;

  /** The list may still grow. */
  public Patience(List<Job> jobs) {
    this.jobs = jobs;
  }

  /** Throws the error of a job that has failed. */
  public void checkJobs() {
    jobs.stream().filter(Job::hasEnded).forEach(Job::await);
  }

  /** Returns once the condition holds, and throws if a job fails first or it takes too long. */
  public void until(String what, Condition condition) throws InterruptedException {
    Instant deadline = Instant.now().plus(LIMIT);
    for (checkJobs(); !condition.holds(); checkJobs()) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException(
            "Cannot go on: waited %d minutes until %s.".formatted(LIMIT.toMinutes(), what));
      }
      Thread.sleep(PAUSE);
    }
  }
}
