/** Tables whose rows come from, or go to, objects of this process. */
@NullMarked
package io.weft.cli.local;

import org.jspecify.annotations.NullMarked;
