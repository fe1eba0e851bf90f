/** Flink's values in PostgreSQL's text format. */
@NullMarked
package io.weft.postgres.type;

import org.jspecify.annotations.NullMarked;
