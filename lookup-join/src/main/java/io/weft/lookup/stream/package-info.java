/** The functions that run a lookup as a table function or on a DataStream. */
@NullMarked
package io.weft.lookup.stream;

import org.jspecify.annotations.NullMarked;
