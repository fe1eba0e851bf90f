/** The catalog, factories, sources and sinks that Flink SQL sees. */
@NullMarked
package io.weft.sql;

import org.jspecify.annotations.NullMarked;
