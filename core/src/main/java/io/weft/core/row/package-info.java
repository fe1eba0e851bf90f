/** Rows and keys in binary form. */
@NullMarked
package io.weft.core.row;

import org.jspecify.annotations.NullMarked;
