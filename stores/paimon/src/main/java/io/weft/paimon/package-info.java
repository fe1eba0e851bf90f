/** How a wide table is laid out in Apache Paimon. */
@NullMarked
package io.weft.paimon;

import org.jspecify.annotations.NullMarked;
