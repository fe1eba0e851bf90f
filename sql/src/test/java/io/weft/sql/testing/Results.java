package io.weft.sql.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;

/** Waits for what a job commits. */
public final class Results {
  private Results() {}

  /** Takes checkpoints until there are exactly these rows. */
  public static void await(Job job, Callable<List<String>> rows, String... expected)
      throws Exception {
    try {
      job.await(() -> {
        job.commit();
        return rows.call().equals(List.of(expected));
      });
    } catch (ConditionTimeoutException e) {
      assertThat(rows.call()).containsExactly(expected);
      throw e;
    }
  }
}
