/** Scans and reads by key. */
@NullMarked
package io.weft.postgres.read;

import org.jspecify.annotations.NullMarked;
