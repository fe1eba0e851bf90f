/** Turns inserts into patches, merges them per key and hands them to a store's one writer. */
@NullMarked
package io.weft.sink;

import org.jspecify.annotations.NullMarked;
