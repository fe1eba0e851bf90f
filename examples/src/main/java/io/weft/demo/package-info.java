/** {@code bin/weft demo}. Its SQL is in {@code examples/demo}. */
@NullMarked
package io.weft.demo;

import org.jspecify.annotations.NullMarked;
