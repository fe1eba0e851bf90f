/** Weft for Java programs. Start at {@link io.weft.api.LookupTable}. */
@NullMarked
package io.weft.api;

import org.jspecify.annotations.NullMarked;
