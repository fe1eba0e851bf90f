package io.weft.paimon.write;

import io.weft.paimon.read.Bucket;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.KeyValue;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.AbstractFileStoreWrite;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;

/**
 * Keeps a compacting writer's idea of its buckets in step with other jobs' commits. Their new files
 * join its own, to be compacted with them. A bucket whose files they have replaced is closed, and
 * Paimon opens it again from the latest snapshot.
 */
final class SharedWrite {

  private final AbstractFileStoreWrite<KeyValue> write;
  private final Commits commits;
  private final String user;
  private final boolean dynamic;
  private final Set<Bucket> stale = new HashSet<>();

  /** Up to which checkpoint this job's own commits are news to a bucket that was opened again. */
  private final Map<Bucket, Long> reopened = new HashMap<>();

  private long seen;
  private long prepared = Long.MIN_VALUE;
  private long committed = Long.MIN_VALUE;

  /** The last checkpoint that changed the index of dynamic buckets, which closing would forget. */
  private long indexed = Long.MIN_VALUE;

  /** Whether the buckets hold nothing that has not been handed to the committer. */
  private boolean drained = true;

  SharedWrite(FileStoreTable table, String user, AbstractFileStoreWrite<KeyValue> write) {
    this.write = write;
    this.user = user;
    commits = new Commits(table);
    dynamic = table.bucketMode() != BucketMode.HASH_FIXED;
    seen = commits.latest();
  }

  /** Call it before each write, compaction and commit. It acts once between two commits. */
  void catchUp() {
    if (!drained) {
      return;
    }
    drained = false;
    long latest = commits.latest();
    for (long id = seen + 1; id <= latest && !write.writers().isEmpty(); id++) {
      Snapshot snapshot = commits.find(id);
      if (snapshot == null) {
        markAllStale();
      } else {
        follow(snapshot);
      }
    }
    seen = latest;
    if (committed >= indexed) {
      stale.forEach(this::close);
      stale.clear();
    }
  }

  void prepared(long checkpoint, List<CommitMessage> messages) {
    drained = true;
    prepared = checkpoint;
    if (messages.stream()
        .anyMatch(m -> !((CommitMessageImpl) m).newFilesIncrement().newIndexFiles().isEmpty())) {
      indexed = checkpoint;
    }
  }

  /** The buckets were taken over from another writer, with what it had not yet handed on. */
  void restored() {
    drained = false;
    if (!dynamic) {
      markAllStale();
    }
  }

  private void follow(Snapshot snapshot) {
    boolean own = snapshot.commitUser().equals(user);
    if (own) {
      committed = snapshot.commitIdentifier();
      reopened.values().removeIf(checkpoint -> checkpoint < committed);
      if (reopened.isEmpty()) {
        return;
      }
    }
    for (ManifestEntry entry : commits.changes(snapshot)) {
      Bucket bucket = new Bucket(entry.partition(), entry.bucket());
      if (!isOpen(bucket) || (own && !reopened.containsKey(bucket))) {
        continue;
      }
      if (snapshot.commitKind() == Snapshot.CommitKind.APPEND && entry.level() == 0) {
        write.notifyNewFiles(
            snapshot.id(), entry.partition(), entry.bucket(), List.of(entry.file()));
      } else {
        stale.add(bucket);
      }
    }
  }

  private boolean isOpen(Bucket bucket) {
    return write.writers().getOrDefault(bucket.partition(), Map.of()).containsKey(bucket.number());
  }

  private void markAllStale() {
    write
        .getActiveBuckets()
        .forEach((partition, numbers) -> numbers.forEach(n -> stale.add(new Bucket(partition, n))));
  }

  private void close(Bucket bucket) {
    var buckets = write.writers().get(bucket.partition());
    var closed = buckets == null ? null : buckets.remove(bucket.number());
    if (closed != null) {
      reopened.put(bucket, prepared);
      try {
        closed.writer.close();
      } catch (Exception e) {
        throw new IllegalStateException("Cannot close a bucket that another job has rewritten.", e);
      }
    }
  }
}
