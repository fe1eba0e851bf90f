/** Filters in a form that can be shipped, translated for a store, or applied to rows. */
@NullMarked
package io.weft.core.filter;

import org.jspecify.annotations.NullMarked;
