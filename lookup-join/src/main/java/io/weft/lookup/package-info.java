/** Lookup joins: their options, the engine behind every entry point, and Flink's functions. */
@NullMarked
package io.weft.lookup;

import org.jspecify.annotations.NullMarked;
