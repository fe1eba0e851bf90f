/** The libraries whose internals Weft uses. */
@NullMarked
package io.weft.core.library;

import org.jspecify.annotations.NullMarked;
