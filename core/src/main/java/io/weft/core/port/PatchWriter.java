package io.weft.core.port;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * The patch sink of a store that takes writes at any time, and shows them at once.
 *
 * <p>The store applies each part by the {@link io.weft.core.group.MergeRule}, against everything
 * that it was ever given, and a later batch wins a tie. So the caller keeps a key in one session.
 */
public interface PatchWriter extends Serializable {
  /** How many sessions a subtask runs side by side. */
  int sessions();

  /**
   * Opens a session.
   *
   * @throws IOException also if the store's table does not suit its declaration
   */
  Session open() throws IOException;

  /** Used by one thread at a time. An interrupt ends its calls. */
  interface Session extends Closeable {
    /**
     * Returns when the batch is stored, and no earlier attempt at it can still apply.
     *
     * @param batch holds a key at most once, unless the table has no key
     */
    void write(List<Patch> batch) throws IOException;
  }
}
