package io.weft.lookup.cache;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The budgets and directory as one place sets them: a table, a job or a TaskManager. */
public record Limits(@Nullable Long memory, @Nullable Long disk, @Nullable String directory)
    implements Serializable {

  /** These, and where one is not set, the fallback's. */
  public Limits or(Limits fallback) {
    return new Limits(
        memory == null ? fallback.memory : memory,
        disk == null ? fallback.disk : disk,
        directory == null ? fallback.directory : directory);
  }
}
