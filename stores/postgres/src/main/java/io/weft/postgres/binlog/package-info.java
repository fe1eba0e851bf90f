/** A Hologres table's changelog, from its binlog. Only this package uses holo-client. */
@NullMarked
package io.weft.postgres.binlog;

import org.jspecify.annotations.NullMarked;
