/** Paimon behind the table feed and the key reader. */
@NullMarked
package io.weft.paimon.read;

import org.jspecify.annotations.NullMarked;
