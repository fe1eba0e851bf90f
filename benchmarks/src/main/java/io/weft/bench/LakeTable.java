package io.weft.bench;

import io.weft.api.LookupTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.FileUtils;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;

/** A Paimon table that is written without Flink, so that files and their commit can be apart. */
record LakeTable(Path warehouse, String name) {
  enum Layout {
    /** Paimon's defaults, fully compacted: what its own lookups are fastest on. */
    COMPACTED(1, Map.of()),
    /** The quickest to write from rows in key order: each core writes files of its own range. */
    BULK(
        4,
        Map.of(
            "write-only", "true",
            "write-buffer-size", "32 mb",
            "write-buffer-spillable", "false",
            "file.compression", "snappy",
            "parquet.enable.dictionary", "false"));

    final int leastBuckets;

    @SuppressWarnings("ImmutableEnumChecker") // From Map.of.
    final Map<String, String> options;

    Layout(int leastBuckets, Map<String, String> options) {
      this.leastBuckets = leastBuckets;
      this.options = options;
    }
  }

  /** Files that are written and not yet part of the table. */
  record Staged(boolean overwrite, List<CommitMessage> files) {}

  /** A bulk writer's buffer and the row group of its open file, with room to spare. */
  private static final long HEAP_PER_WRITER = 256 << 20;

  String sqlName() {
    return "lake.db." + name;
  }

  /** Opens the warehouse in {@code arena}, and returns the table as a query names it. */
  String open(Arena arena, String catalog, Map<String, String> options) {
    arena.lake(catalog, warehouse);
    return hinted(options);
  }

  String hinted(Map<String, String> options) {
    return options.isEmpty()
        ? sqlName()
        : "%s /*+ OPTIONS(%s) */".formatted(sqlName(), Arena.options(options));
  }

  /** Opens the warehouse through Weft's catalog, for a DataStream or Table API program. */
  LookupTable lookUp(Arena arena, TableEnvironment tables, Map<String, String> options) {
    LookupTable table = LookupTable.of(tables, open(arena, "weft-paimon", Map.of()));
    for (Map.Entry<String, String> option : options.entrySet()) {
      table = table.option(option.getKey(), option.getValue());
    }
    return table;
  }

  /** A copy that one run may change. */
  LakeTable copy(Arena arena) {
    LakeTable copy = new LakeTable(arena.directory().resolve("warehouse"), name);
    try {
      FileUtils.copy(
          new org.apache.flink.core.fs.Path(warehouse.toUri()),
          new org.apache.flink.core.fs.Path(copy.warehouse().toUri()),
          false);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot copy the table to " + copy.warehouse() + ".", e);
    }
    return copy;
  }

  boolean isEmpty() {
    return table().latestSnapshot().isEmpty();
  }

  /** Writes the rows of the numbers below {@code count}, and commits them together. */
  void load(Layout layout, int count, IntFunction<RowData> rows) {
    Runtime runtime = Runtime.getRuntime();
    long fit = Math.min(runtime.availableProcessors(), runtime.maxMemory() / HEAP_PER_WRITER);
    boolean compact = layout == Layout.COMPACTED;
    int writers = compact ? 1 : (int) Math.max(1, fit);
    IntFunction<Integer> start = writer -> (int) ((long) count * writer / writers);
    List<CommitMessage> files =
        IntStream.range(0, writers)
            .parallel()
            .mapToObj(i -> write(false, compact, start.apply(i), start.apply(i + 1), rows))
            .flatMap(List::stream)
            .toList();
    commit(new Staged(false, files));
  }

  /**
   * Writes the files of an upsert or an overwrite. They can be committed to a copy of the table.
   */
  Staged stage(boolean overwrite, int count, IntFunction<RowData> rows) {
    return new Staged(overwrite, write(overwrite, overwrite, 0, count, rows));
  }

  void commit(Staged staged) {
    try (BatchTableCommit commit = builder(table(), staged.overwrite()).newCommit()) {
      commit.commit(staged.files());
    } catch (Exception e) {
      throw new IllegalStateException("Cannot commit to %s in %s.".formatted(name, warehouse), e);
    }
  }

  private List<CommitMessage> write(
      boolean overwrite, boolean compact, int from, int to, IntFunction<RowData> rows) {
    FileStoreTable table = table().copy(Map.of("write-only", String.valueOf(!compact)));
    try (BatchTableWrite write = builder(table, overwrite).newWrite()) {
      for (int number = from; number < to; number++) {
        write.write(new FlinkRowWrapper(rows.apply(number)));
      }
      for (int bucket = 0; compact && bucket < table.coreOptions().bucket(); bucket++) {
        write.compact(BinaryRow.EMPTY_ROW, bucket, true);
      }
      return write.prepareCommit();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot write %s in %s.".formatted(name, warehouse), e);
    }
  }

  private static BatchWriteBuilder builder(FileStoreTable table, boolean overwrite) {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    return overwrite ? builder.withOverwrite() : builder;
  }

  FileStoreTable table() {
    Path directory = warehouse.resolve("db.db").resolve(name);
    return FileStoreTableFactory.create(
        LocalFileIO.create(), new org.apache.paimon.fs.Path(directory.toString()));
  }
}
