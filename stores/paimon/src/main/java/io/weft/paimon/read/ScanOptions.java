package io.weft.paimon.read;

import io.weft.paimon.Snapshots;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.DateTimeUtils;
import org.apache.paimon.utils.SnapshotManager;

/** Paimon's options for a streaming read, as they apply to a changelog. */
final class ScanOptions {
  /** As {@code key=value}: those that would change what Paimon reads, and cannot be honoured. */
  private static final Pattern REFUSED =
      Pattern.compile(
          "(scan\\.(version|watermark|(file-)?creation-time-millis|bounded\\.watermark|bucket"
              + "|fallback-.*branch|primary-branch)|incremental-(between|between-timestamp|to-auto-tag))=.+"
              + "|(scan\\.(mode)|log\\.scan)=(compacted-full|incremental|latest-delta)"
              + "|scan\\.partitions=.*_pt\\(\\).*"
              + "|stream-scan-mode=(?!none).*"
              + "|streaming-read-overwrite=false"
              + "|(scan\\.(bounded|ignore-(corrupt|lost)-files)|source\\.checkpoint-align\\.enabled"
              + "|query-auth\\.enabled|postpone\\.merge-on-read|chain-table\\.enabled"
              + "|pk-clustering-override)=true",
          Pattern.CASE_INSENSITIVE);

  private ScanOptions() {}

  static void check(FileStoreTable table) {
    table
        .options()
        .forEach((key, value) -> {
          if (REFUSED.matcher(key + "=" + value.strip()).matches()) {
            throw new ValidationException(
                String.format(
                    "Cannot read %s as a changelog with '%s' = '%s': Weft cannot honour it."
                        + " Remove the option, or read in batch mode.",
                    table.fullName(), key, value));
          }
        });
    CoreOptions options = table.coreOptions();
    if (options.consumerId() != null && options.consumerExpireTime() == null) {
      throw new ValidationException(
          "Cannot read "
              + table.fullName()
              + " with 'consumer-id' alone: a forgotten consumer would keep snapshots for ever. Set"
              + " 'consumer.expiration-time' on the table, and restart its writer.");
    }
  }

  /** Where a job with no state begins. */
  static Bookmark start(FileStoreTable table) throws IOException {
    CoreOptions options = table.coreOptions();
    if (options.consumerId() != null && !options.consumerIgnoreProgress()) {
      Optional<Bookmark> kept = Bookmark.read(table, options.consumerId());
      if (kept.isPresent()) {
        return kept.get();
      }
    }
    SnapshotManager snapshots = table.snapshotManager();
    snapshots.invalidateCache();
    long latest = Snapshots.latestId(table);
    if (options.scanTagName() != null) {
      return new Bookmark(table.tagManager().getOrThrow(options.scanTagName()).id(), true);
    }
    return switch (options.startupMode()) {
      case LATEST -> new Bookmark(latest, false);
      case FROM_SNAPSHOT -> Bookmark.before(options.scanSnapshotId());
      case FROM_SNAPSHOT_FULL ->
          new Bookmark(
              Math.max(
                  options.scanSnapshotId(),
                  Objects.requireNonNullElse(snapshots.earliestSnapshotId(), 0L)),
              true);
      case FROM_TIMESTAMP -> {
        Snapshot earlier = snapshots.earlierOrEqualTimeMills(millis(options) - 1);
        yield earlier != null
            ? new Bookmark(earlier.id(), false)
            : Bookmark.before(Objects.requireNonNullElse(snapshots.earliestSnapshotId(), 0L));
      }
      default -> new Bookmark(latest, true);
    };
  }

  private static long millis(CoreOptions options) {
    return options.scanTimestampMills() != null
        ? options.scanTimestampMills()
        : DateTimeUtils.parseTimestampData(options.scanTimestamp(), 3, TimeZone.getDefault())
            .getMillisecond();
  }
}
