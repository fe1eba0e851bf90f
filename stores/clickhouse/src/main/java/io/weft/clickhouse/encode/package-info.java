/** Turns changes into rows of ClickHouse's RowBinary format, and nets them within a batch. */
@NullMarked
package io.weft.clickhouse.encode;

import org.jspecify.annotations.NullMarked;
