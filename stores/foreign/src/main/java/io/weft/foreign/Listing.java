package io.weft.foreign;

import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.connector.file.src.AbstractFileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;

/**
 * The files behind a table of the filesystem connector. They have no commits, so their names, sizes
 * and times stand in for one. Only this class needs that connector on the class path.
 *
 * @param newestMillis when the last of them was written
 */
record Listing(Set<String> files, long newestMillis) {
  static boolean isKeptFor(ForeignTable table) {
    return table.connector().equals("filesystem");
  }

  static Listing of(Scan scan) throws Exception {
    return scan instanceof Scan.OfSource plain
            && (Object) plain.source() instanceof AbstractFileSource<?, ?> source
        ? of(source)
        : new Listing(Set.of(), 0);
  }

  private static <S extends FileSourceSplit> Listing of(AbstractFileSource<?, S> source)
      throws Exception {
    Set<String> files = new HashSet<>();
    long newest = 0;
    try (Mailbox unread = new Mailbox();
        SplitEnumerator<S, PendingSplitsCheckpoint<S>> enumerator =
            source.createEnumerator(new Enumeration<>(unread, split -> {}))) {
      for (S split : enumerator.snapshotState(0).getSplits()) {
        files.add(split.fileSize() + " " + split.fileModificationTime() + " " + split.path());
        newest = Math.max(newest, split.fileModificationTime());
      }
    }
    return new Listing(files, newest);
  }

  /** Whether none of an earlier listing's files has been changed or removed. */
  boolean keeps(Listing earlier) {
    return files.containsAll(earlier.files);
  }

  /** The file of a split, for a message. */
  static String fileOf(Object split) {
    return ((FileSourceSplit) split).path().getPath();
  }
}
