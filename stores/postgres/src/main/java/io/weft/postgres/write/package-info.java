/** Writes batches of patches. */
@NullMarked
package io.weft.postgres.write;

import org.jspecify.annotations.NullMarked;
