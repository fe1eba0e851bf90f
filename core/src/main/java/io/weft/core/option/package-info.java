/** Reading options. */
@NullMarked
package io.weft.core.option;

import org.jspecify.annotations.NullMarked;
