/** The connector {@code weft-clickhouse}. */
@NullMarked
package io.weft.sql.clickhouse;

import org.jspecify.annotations.NullMarked;
