/** The operator that delivers batches to ClickHouse. */
@NullMarked
package io.weft.clickhouse.write;

import org.jspecify.annotations.NullMarked;
