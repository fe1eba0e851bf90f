/** The caches that a TaskManager's lookups share, and their refresh. */
@NullMarked
package io.weft.lookup.cache;

import org.jspecify.annotations.NullMarked;
