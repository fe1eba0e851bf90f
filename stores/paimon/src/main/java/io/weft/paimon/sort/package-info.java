/** A faster sort for the rows that wait in Paimon's writer. */
@NullMarked
package io.weft.paimon.sort;

import org.jspecify.annotations.NullMarked;
