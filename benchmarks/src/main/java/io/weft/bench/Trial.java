package io.weft.bench;

import java.util.function.Supplier;

/**
 * One run of a contender, ready to start.
 *
 * @param sql the statement whose job is timed
 * @param expected the checksum of the right answer, computed without Flink or a store
 * @param output what the job produced; asked for after it has ended, untimed
 */
record Trial(String sql, Plan plan, Checksum expected, Supplier<Tally> output) {}
