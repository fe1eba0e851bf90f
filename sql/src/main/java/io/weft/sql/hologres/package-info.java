/** Turns the options of the Hologres connectors into those of {@code weft-postgres}. */
@NullMarked
package io.weft.sql.hologres;

import org.jspecify.annotations.NullMarked;
