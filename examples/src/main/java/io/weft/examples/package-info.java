/** Example programs for the Java API. */
@NullMarked
package io.weft.examples;

import org.jspecify.annotations.NullMarked;
