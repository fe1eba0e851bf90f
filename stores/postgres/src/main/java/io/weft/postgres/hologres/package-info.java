/** Hologres's dialect, whose statements keep to the shapes of its Fixed Plan. */
@NullMarked
package io.weft.postgres.hologres;

import org.jspecify.annotations.NullMarked;
