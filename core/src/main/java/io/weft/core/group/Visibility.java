package io.weft.core.group;

import java.io.Serializable;
import java.util.List;

/**
 * Which stored rows belong to the join's answer.
 *
 * @param columns the columns whose being non-NULL decides, one per group that matters
 * @param all whether all of them must be non-NULL, or any
 */
public record Visibility(List<String> columns, boolean all) implements Serializable {}
