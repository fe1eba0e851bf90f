package io.weft.bench;

import io.weft.cli.Job;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One run of a contender, ready to start.
 *
 * @param program makes the job that is timed
 * @param expected the checksum of the right answer, computed without Flink or a store; asked for
 *     after the job has ended
 * @param output what the job produced; asked for after it has ended, untimed
 * @param course sees the started job through to its end
 */
record Trial(
    Program program,
    Supplier<Checksum> expected,
    Supplier<Tally> output,
    Function<Job, Job.Cost> course) {

  Trial(
      String sql,
      Plan plan,
      Supplier<Checksum> expected,
      Supplier<Tally> output,
      Function<Job, Job.Cost> course) {
    this(new Program.Sql(sql, plan), expected, output, course);
  }

  Trial(
      String sql,
      Plan plan,
      Checksum expected,
      Supplier<Tally> output,
      Function<Job, Job.Cost> course) {
    this(sql, plan, () -> expected, output, course);
  }

  /** A job that ends by itself. */
  Trial(String sql, Plan plan, Checksum expected, Supplier<Tally> output) {
    this(sql, plan, expected, output, Job::await);
  }
}
