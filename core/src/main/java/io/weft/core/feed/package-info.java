/** What is derived from a table feed, whatever the store. */
@NullMarked
package io.weft.core.feed;

import org.jspecify.annotations.NullMarked;
