/**
 * {@code bin/weft bench}: Weft beside its peers, on the same work in one run.
 *
 * <p>A workload is one class that implements {@link io.weft.bench.Workload} and one line in {@link
 * io.weft.bench.BenchCommand}. A contender is one entry in its workload's list. Warm-up,
 * interleaving, the checks, measuring and the report are shared.
 */
@NullMarked
package io.weft.bench;

import org.jspecify.annotations.NullMarked;
