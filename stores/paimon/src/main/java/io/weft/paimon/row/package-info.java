/** Rows that show other rows' fields, and copy none. */
@NullMarked
package io.weft.paimon.row;

import org.jspecify.annotations.NullMarked;
