package io.weft.paimon.read;

import io.weft.core.port.TableFeed;
import io.weft.core.port.TableHistory;
import java.io.IOException;
import java.util.List;
import org.apache.paimon.Snapshot;
import org.apache.paimon.io.DataFileMeta;

/** One way to know a table's states, and what each commit does to them. */
interface Steps {
  /** The states in a bucket that has these files. */
  TableFeed.Part states(FileReads reads, Bucket bucket, List<DataFileMeta> files);

  void read(Step step, TableHistory.Changes changes) throws IOException;

  /** One commit, with the ways to read the table before and after it. */
  record Step(Snapshot snapshot, List<BucketChange> buckets, FileReads before, FileReads after) {}

  /** Compares these buckets whole, which is right for any commit. */
  default void compare(Step step, List<BucketChange> buckets, TableHistory.Changes changes)
      throws IOException {
    if (!buckets.isEmpty()) {
      changes.replace(
          buckets.stream().map(each -> states(step.after(), each.bucket(), each.after())).toList(),
          buckets.stream()
              .filter(each -> !each.before().isEmpty())
              .map(each -> states(step.before(), each.bucket(), each.before()))
              .toList());
    }
  }
}
