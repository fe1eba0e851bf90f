package io.weft.sql;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.RowKind;

/** A primary-key table that Paimon's own writers change at random, and its own reader reads. */
final class RandomTable implements AutoCloseable {
  /** What the writers do beside inserting. */
  enum Trait {
    DELETES,
    RETRACTS,
    SECOND_WRITER
  }

  private static final int KEYS = 200;
  private static final int HOT_KEYS = 12;

  final String name;
  private final FileStoreTable table;
  private final Set<Trait> traits;
  private final Random random;
  private final IOManager io;
  private final boolean wide;
  private final List<StreamTableWrite> writers = new ArrayList<>();
  private long counter;

  RandomTable(Lake lake, Session sql, long seed, String name, String options, Trait... traits) {
    sql.execute(
        """
        CREATE TABLE %s (pt INT, id INT, a INT, b STRING, v INT, w INT,
          PRIMARY KEY (pt, id) NOT ENFORCED) PARTITIONED BY (pt)
        WITH ('weft.changelog' = 'true', 'bucket' = '2', 'file.format' = 'avro',
          'write-buffer-size' = '2 mb', 'num-sorted-run.compaction-trigger' = '2',
          'num-levels' = '5', %s)
        """
            .formatted(name, options));
    this.name = name;
    this.table = lake.table(name);
    this.traits = Set.of(traits);
    this.random = new Random(seed + name.hashCode());
    this.io = IOManager.create(lake.directory().toString());
    this.wide = table.options().containsKey("weft.join");
  }

  /** Many keys, so that later compactions leave the highest level alone. */
  void fill() throws Exception {
    overwrite(KEYS);
  }

  void change() throws Exception {
    if (writers.isEmpty()) {
      writers.add(table.newWrite("first").withIOManager(io));
      writers.add(table.copy(Map.of("write-only", "true")).newWrite("second").withIOManager(io));
    }
    int which = traits.contains(Trait.SECOND_WRITER) ? random.nextInt(2) : 0;
    StreamTableWrite write = writers.get(which);
    for (int i = random.nextInt(4, 16); i > 0; i--) {
      GenericRow row = row(random.nextInt(8) == 0 ? 1 : 0, random.nextInt(HOT_KEYS));
      int dice = random.nextInt(8);
      if (dice < 2 && traits.contains(Trait.DELETES)) {
        row.setRowKind(RowKind.DELETE);
      } else if (dice == 2 && traits.contains(Trait.RETRACTS)) {
        row.setRowKind(RowKind.UPDATE_BEFORE);
      }
      write.write(row);
    }
    int dice = random.nextInt(8);
    if (which == 0 && (dice == 0 || table.options().containsValue("full-compaction"))) {
      for (BucketEntry bucket : table.newSnapshotReader().bucketEntries()) {
        write.compact(bucket.partition(), bucket.bucket(), true);
      }
    }
    try (StreamTableCommit commit = table.newCommit("writer " + which)) {
      commit.commit(++counter, write.prepareCommit(true, counter));
    }
    if (dice == 1) {
      closeWriters();
    }
  }

  /** Replaces both partitions. */
  void overwrite(int keys) throws Exception {
    closeWriters();
    BatchWriteBuilder builder = table.newBatchWriteBuilder().withOverwrite();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.withIOManager(io);
      for (int id = 0; id < keys; id++) {
        write.write(row(id % 5 == 0 ? 1 : 0, id));
      }
      commit.commit(write.prepareCommit());
    }
  }

  private GenericRow row(int partition, int id) {
    Integer a = random.nextInt(4) == 0 ? null : random.nextInt(10);
    BinaryString b =
        random.nextInt(3) == 0 ? null : BinaryString.fromString("b" + random.nextInt(5));
    int version = random.nextInt(4) + (int) Math.min(counter, 40) / 4;
    if (!wide) {
      return GenericRow.of(partition, id, a, b, version, random.nextInt(5));
    }
    Integer shown = random.nextInt(4) == 0 ? null : version;
    long stamp = ++counter;
    return random.nextBoolean()
        ? GenericRow.of(partition, id, a, null, shown, null, version, stamp, null, null)
        : GenericRow.of(partition, id, null, b, null, shown, null, null, version, stamp);
  }

  String query() {
    return "SELECT '%1$s', id, pt, a, b FROM %1$s WHERE a IS NULL OR a <> 3".formatted(name);
  }

  /** The answer to the {@link #query}, level 0 included. */
  List<String> rows() throws IOException {
    ReadBuilder read = table.copy(Map.of("batch-scan-mode", "compact")).newReadBuilder();
    List<String> rows = new ArrayList<>();
    read.newRead()
        .createReader(read.newScan().plan())
        .forEachRemaining(row -> {
          Integer a = row.isNullAt(2) ? null : row.getInt(2);
          Object b = row.isNullAt(3) ? null : row.getString(3);
          if ((a == null || a != 3) && !(wide && row.isNullAt(4))) {
            rows.add("%s, %s, %s, %s, %s".formatted(name, row.getInt(1), row.getInt(0), a, b));
          }
        });
    return rows;
  }

  private void closeWriters() throws Exception {
    for (StreamTableWrite write : writers) {
      write.close();
    }
    writers.clear();
  }

  @Override
  public void close() throws IOException {
    try (io) {
      closeWriters();
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
