/** The local row store: heap pages, and local disk beyond the memory budget. */
@NullMarked
package io.weft.core.store;

import org.jspecify.annotations.NullMarked;
