package io.weft.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;

/**
 * The history of a Paimon table, and the totals that it must give. Commit 0 inserts every key, and
 * each later one updates keys drawn at random.
 */
final class Upserts {
  static final List<Field> TOTALS =
      List.of(
          new Field("bin", Field.Type.INT),
          new Field("names", Field.Type.BIGINT),
          new Field("amount", Field.Type.BIGINT));
  private static final int BINS = 100;

  private final Settings settings;
  private final Rows rows;

  Upserts(Settings settings) {
    this.settings = settings;
    rows = new Rows(settings, Field.values("v", Math.max(3, settings.columns)));
  }

  List<Field> fields() {
    return rows.fields();
  }

  int perCommit() {
    return (int) Math.max(1, (long) settings.rows * settings.changed / 100);
  }

  static String query(String table) {
    return "SELECT MOD(v2, %d), COUNT(v1), SUM(v0) FROM %s GROUP BY MOD(v2, %d)"
        .formatted(BINS, table, BINS);
  }

  /** The query's answer after a commit. */
  Checksum totals(int commit) {
    int[] written = new int[settings.rows];
    IntStream.rangeClosed(1, commit).forEach(c -> keys(c).forEach(key -> written[key] = c));
    long[] names = new long[BINS];
    long[] amounts = new long[BINS];
    int v0 = settings.keys.fields().size();
    for (int key = 0; key < written.length; key++) {
      RowData row = row(key, written[key]);
      int bin = row.getInt(v0 + 2) % BINS;
      names[bin]++;
      amounts[bin] += row.getLong(v0);
    }
    return Checksum.of(
        TOTALS,
        IntStream.range(0, BINS)
            .filter(bin -> names[bin] > 0)
            .mapToObj(bin -> GenericRowData.of(bin, names[bin], amounts[bin])));
  }

  /**
   * Makes the commits from {@code first} to {@code last} with the writer that Paimon's Flink sink
   * runs. In a job, the clock would decide where commits fall, and differently for each contender.
   *
   * @return the snapshot that ends the first of them
   */
  long write(LakeTable target, int first, int last, Path scratch) {
    FileStoreTable table = target.table();
    StreamWriteBuilder builder = table.newStreamWriteBuilder();
    long snapshot = 0;
    try (IOManager disk = IOManager.create(scratch.toString());
        StreamTableWrite write = builder.newWrite();
        StreamTableCommit committer = builder.newCommit()) {
      write.withIOManager(disk);
      for (int commit = first; commit <= last; commit++) {
        for (int key : keys(commit).toArray()) {
          write.write(new FlinkRowWrapper(row(key, commit)));
        }
        committer.commit(commit, write.prepareCommit(true, commit));
        if (commit == first) {
          snapshot = table.latestSnapshot().orElseThrow().id();
        }
      }
      return snapshot;
    } catch (Exception e) {
      throw new IllegalStateException("Cannot write " + target + ".", e);
    }
  }

  private IntStream keys(int commit) {
    return commit == 0
        ? IntStream.range(0, settings.rows)
        : new SplittableRandom(Checksum.mix(settings.seed) + commit)
            .ints(perCommit(), 0, settings.rows);
  }

  private RowData row(int key, int commit) {
    return rows.row(key, ((long) commit << Integer.SIZE) + key);
  }
}
