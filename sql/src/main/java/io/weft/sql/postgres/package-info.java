/** The connectors for PostgreSQL and Hologres. Nothing here needs Paimon. */
@NullMarked
package io.weft.sql.postgres;

import org.jspecify.annotations.NullMarked;
