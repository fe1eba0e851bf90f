/** The adapter for PostgreSQL, of which Hologres is a dialect. */
@NullMarked
package io.weft.postgres;

import org.jspecify.annotations.NullMarked;
