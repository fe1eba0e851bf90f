/** Flink metrics whose values are kept elsewhere. */
@NullMarked
package io.weft.core.metric;

import org.jspecify.annotations.NullMarked;
