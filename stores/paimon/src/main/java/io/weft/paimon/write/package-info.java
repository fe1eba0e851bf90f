/** Writes a wide table's patches to Paimon. */
@NullMarked
package io.weft.paimon.write;

import org.jspecify.annotations.NullMarked;
