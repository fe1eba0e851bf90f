/** The functions of a comparison's job. */
@NullMarked
package io.weft.compare;

import org.jspecify.annotations.NullMarked;
