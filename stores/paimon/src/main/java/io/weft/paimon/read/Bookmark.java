package io.weft.paimon.read;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.BranchManager;
import org.apache.paimon.utils.JsonSerdeUtil;

/**
 * What the file of a {@code consumer-id} says.
 *
 * <p>Paimon keeps the snapshot that the file names and all later ones. Its own readers name the one
 * that they will read next, but before-images need the one before. So Weft names that, and says so
 * in a field that Paimon ignores.
 *
 * @param snapshot the changes after it are to be read
 * @param withRows whether its own rows come first
 */
record Bookmark(long snapshot, boolean withRows) {
  private static final String NEXT = "nextSnapshot";
  private static final String WITH_ROWS = "weftWithRows";

  static Optional<Bookmark> read(FileStoreTable table, String consumer) throws IOException {
    Optional<String> json = table.fileIO().readOverwrittenFileUtf8(path(table, consumer));
    try {
      return json.map(Bookmark::parse);
    } catch (IllegalArgumentException | UncheckedIOException e) {
      throw new IOException(
          "Cannot read consumer '%s' of %s: its file is damaged. Set 'consumer.ignore-progress' = 'true' to start without it."
              .formatted(consumer, table.fullName()),
          e);
    }
  }

  private static Bookmark parse(String json) {
    Map<?, ?> fields = JsonSerdeUtil.fromJson(json, Map.class);
    if (fields == null || !(fields.get(NEXT) instanceof Number named) || named.longValue() < 0) {
      throw new IllegalArgumentException("It names no snapshot.");
    }
    return fields.get(WITH_ROWS) instanceof Boolean rows
        ? new Bookmark(named.longValue(), rows)
        : before(named.longValue());
  }

  /** From the changes of this snapshot on. */
  static Bookmark before(long snapshot) {
    return new Bookmark(Math.max(0, snapshot - 1), false);
  }

  void write(FileStoreTable table, String consumer) throws IOException {
    String json = JsonSerdeUtil.toJson(Map.of(NEXT, snapshot, WITH_ROWS, withRows));
    table.fileIO().overwriteFileUtf8(path(table, consumer), json);
  }

  private static Path path(FileStoreTable table, String consumer) {
    String branch = BranchManager.branchPath(table.location(), table.snapshotManager().branch());
    return new Path(branch + "/consumer/consumer-" + consumer);
  }
}
