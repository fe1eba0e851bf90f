/** Writes Paimon's Parquet files a page at a time. */
@NullMarked
package io.weft.paimon.parquet;

import org.jspecify.annotations.NullMarked;
