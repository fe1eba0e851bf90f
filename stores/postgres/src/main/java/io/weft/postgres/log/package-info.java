/** PostgreSQL's logical replication, as a changelog and as the feed of lookup caches. */
@NullMarked
package io.weft.postgres.log;

import org.jspecify.annotations.NullMarked;
