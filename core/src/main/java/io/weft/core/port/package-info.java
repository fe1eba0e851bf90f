/** The three ports where Weft's capabilities meet a store. */
@NullMarked
package io.weft.core.port;

import org.jspecify.annotations.NullMarked;
