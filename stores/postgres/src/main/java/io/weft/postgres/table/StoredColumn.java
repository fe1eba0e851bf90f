package io.weft.postgres.table;

import io.weft.postgres.type.ServerType;

/**
 * A column as the server has it.
 *
 * @param hasDefault whether the server fills it where an insert leaves it out
 * @param generated whether only the server may fill it
 * @param bytewise whether its collation takes only identical texts for equal
 */
public record StoredColumn(
    String name,
    ServerType type,
    boolean notNull,
    boolean hasDefault,
    boolean generated,
    boolean bytewise) {}
