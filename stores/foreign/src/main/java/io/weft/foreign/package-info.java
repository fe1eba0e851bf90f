/** The ports' adapter for any other Flink connector, whose source it runs inside a cache. */
@NullMarked
package io.weft.foreign;

import org.jspecify.annotations.NullMarked;
