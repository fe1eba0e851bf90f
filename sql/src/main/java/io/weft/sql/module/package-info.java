/** The module that serves other connectors' tables. */
@NullMarked
package io.weft.sql.module;

import org.jspecify.annotations.NullMarked;
