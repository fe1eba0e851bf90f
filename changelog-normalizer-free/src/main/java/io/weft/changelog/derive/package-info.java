/** A changelog derived from a table's history, whatever the store. */
@NullMarked
package io.weft.changelog.derive;

import org.jspecify.annotations.NullMarked;
