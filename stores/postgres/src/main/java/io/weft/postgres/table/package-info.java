/** Tables as they are declared and as the server has them. */
@NullMarked
package io.weft.postgres.table;

import org.jspecify.annotations.NullMarked;
