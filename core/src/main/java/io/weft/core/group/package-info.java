/** A wide table's groups, their merge rule and the join's visibility, the same for every store. */
@NullMarked
package io.weft.core.group;

import org.jspecify.annotations.NullMarked;
