/** ClickHouse servers, and what they say of their tables. */
@NullMarked
package io.weft.clickhouse.server;

import org.jspecify.annotations.NullMarked;
