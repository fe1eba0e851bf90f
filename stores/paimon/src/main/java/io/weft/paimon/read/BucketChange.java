package io.weft.paimon.read;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;

/**
 * What one commit does to a bucket's files. A file that only changes its level is among both the
 * added and the removed.
 */
record BucketChange(
    Bucket bucket,
    List<DataFileMeta> before,
    List<DataFileMeta> added,
    List<DataFileMeta> removed) {

  List<DataFileMeta> after() {
    return Stream.concat(survivors().stream(), added.stream())
        .sorted(Comparator.comparing(DataFileMeta::fileName))
        .toList();
  }

  private List<DataFileMeta> survivors() {
    return without(before, removed);
  }

  /** The files whose records a compaction has merged into others. */
  List<DataFileMeta> rewritten() {
    return without(removed, added);
  }

  /**
   * Whether Paimon ranks the added records above all earlier ones. A second writer counts on its
   * own, so its records can lose to older ones.
   */
  boolean addsNewest() {
    long highest = before.stream().mapToLong(DataFileMeta::maxSequenceNumber).max().orElse(-1);
    return added.stream().allMatch(file -> file.minSequenceNumber() > highest);
  }

  /**
   * Whether a compaction has merged only records of a key that were neighbours in Paimon's order,
   * with no ties. With one writer it always has.
   *
   * @param levelZeroOnly if the order between the higher levels does not matter
   */
  boolean mergesNeighbours(Comparator<InternalRow> keys, boolean levelZeroOnly) {
    Set<String> gone = namesOf(removed);
    for (DataFileMeta file : removed) {
      for (DataFileMeta other : before) {
        if (file.fileName().equals(other.fileName())
            || (levelZeroOnly && file.level() > 0 && other.level() > 0)
            || !overlap(file, other, keys)) {
          continue;
        }
        boolean newer = file.minSequenceNumber() > other.maxSequenceNumber();
        boolean older = other.minSequenceNumber() > file.maxSequenceNumber();
        boolean mayBeNewer =
            file.level() < other.level()
                || (file.level() == other.level() && gone.contains(other.fileName()));
        if (!(newer && mayBeNewer) && !(older && file.level() >= other.level())) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Whether a compaction is sure to have kept its retractions, in a table with no deletion vectors.
   * It drops them only when it takes in the highest level, and then rewrites all that overlaps.
   */
  boolean keepsRetractions(Comparator<InternalRow> keys) {
    List<DataFileMeta> survivors = survivors();
    return rewritten().stream()
        .filter(BucketChange::hasRetractions)
        .allMatch(file ->
            survivors.stream()
                .anyMatch(other -> other.level() > file.level() && overlap(file, other, keys)));
  }

  /**
   * Whether two writers may have given one key the same sequence number. Which record Paimon then
   * takes for the later depends on all of the bucket's files, and on their order.
   *
   * @param levelZeroOnly if only one of the higher levels is read for each key
   */
  static boolean mayTie(
      List<DataFileMeta> files, Comparator<InternalRow> keys, boolean levelZeroOnly) {
    for (int i = 0; i < files.size(); i++) {
      DataFileMeta one = files.get(i);
      for (DataFileMeta other : files.subList(0, i)) {
        if ((one.level() == 0
                || other.level() == 0
                || (!levelZeroOnly && one.level() != other.level()))
            && one.minSequenceNumber() <= other.maxSequenceNumber()
            && other.minSequenceNumber() <= one.maxSequenceNumber()
            && overlap(one, other, keys)) {
          return true;
        }
      }
    }
    return false;
  }

  static boolean hasRetractions(DataFileMeta file) {
    return file.deleteRowCount().orElse(1L) > 0;
  }

  static boolean overlap(DataFileMeta one, DataFileMeta other, Comparator<InternalRow> keys) {
    return keys.compare(one.minKey(), other.maxKey()) <= 0
        && keys.compare(other.minKey(), one.maxKey()) <= 0;
  }

  private static List<DataFileMeta> without(List<DataFileMeta> files, List<DataFileMeta> others) {
    Set<String> names = namesOf(others);
    return files.stream().filter(file -> !names.contains(file.fileName())).toList();
  }

  private static Set<String> namesOf(List<DataFileMeta> files) {
    return files.stream().map(DataFileMeta::fileName).collect(Collectors.toSet());
  }
}
