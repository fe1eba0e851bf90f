/** The command line, and the embedded Flink that its commands run on. */
@NullMarked
package io.weft.cli;

import org.jspecify.annotations.NullMarked;
