package io.weft.core.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * A RocksDB instance set up as a cache, with its folder and its share of the budgets. Files are
 * plain tables, mapped with their hash index of key prefixes and not compressed. So reads come
 * straight from the page cache, in half the time of block-based tables, and RocksDB allocates
 * little but its write buffers. Nothing needs to survive a crash.
 */
final class Rocks implements AutoCloseable {
  private static final long LEAST_FILE_BYTES = 2 << 20;

  /** The most that a compaction writes before it frees its input. They run one at a time. */
  static final long COMPACTION_BYTES = 1 << 30;

  private static final long LEAST_WRITE_BUFFER = 64 << 10;
  private static final long MOST_WRITE_BUFFER = 32 << 20;

  /** Two write buffers, and as much again for flushes, compactions and the open files' state. */
  private static final int BUFFERS = 4;

  final Budget memory;
  final Budget disk;
  final SpillFolder folder;
  final long writeBufferBytes;

  final RocksDB db;
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  Rocks(Room room) throws IOException {
    try {
      memory = own(room.memory().account());
      disk = own(room.disk().account());
      writeBufferBytes =
          memory.reserveShare(8, BUFFERS * LEAST_WRITE_BUFFER, BUFFERS * MOST_WRITE_BUFFER)
              / BUFFERS;
      folder = own(new SpillFolder(room.directory()));
      loadLibrary(folder.resolve("library"));

      Options options =
          own(new Options())
              .setCompressionType(CompressionType.NO_COMPRESSION)
              .useFixedLengthPrefixExtractor(Integer.BYTES)
              .setTableFormatConfig(new PlainTableConfig().setStoreIndexInFile(true))
              .setCreateIfMissing(true)
              .setInfoLogLevel(InfoLogLevel.FATAL_LEVEL)
              .setStatsDumpPeriodSec(0)
              .setMaxManifestFileSize(1 << 20)
              .setMaxBackgroundJobs(2)
              .setAllowMmapReads(true)
              .setAllowFAllocate(false)
              .setAvoidFlushDuringShutdown(true)
              .setWriteBufferSize(writeBufferBytes)
              .setMaxWriteBufferNumber(2)
              .setMemtablePrefixBloomSizeRatio(0.02)
              .setLevelCompactionDynamicLevelBytes(true)
              .setMaxBytesForLevelBase(8 * writeBufferBytes)
              .setTargetFileSizeBase(Math.max(LEAST_FILE_BYTES, 2 * writeBufferBytes))
              .setMaxCompactionBytes(COMPACTION_BYTES / 2);
      db = own(RocksDB.open(options, folder.resolve("db").toString()));
    } catch (RocksDBException e) {
      close();
      throw failure(e);
    } catch (IOException | RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Empties the write buffer, and waits for the compactions that follow. */
  void settle() throws IOException {
    try (FlushOptions flush = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
      db.flush(flush);
      while (db.getLongProperty("rocksdb.compaction-pending") > 0
          || db.getLongProperty("rocksdb.num-running-compactions") > 0) {
        if (db.getLongProperty("rocksdb.background-errors") > 0) {
          throw failure(new RocksDBException("A compaction failed. Is the disk full?"));
        }
        Workers.checkInterrupt();
        LockSupport.parkNanos(1_000_000);
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  long fileBytes() {
    return db.getColumnFamilyMetaData().size();
  }

  static IOException failure(RocksDBException e) {
    return new IOException(
        "Cannot use the lookup cache's files under 'weft.cache.dir': " + e.getMessage(), e);
  }

  /** Closes this with the instance, before whatever it was given earlier. */
  <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(owned);
    owned.clear();
  }

  /**
   * Does nothing if Flink's state backend was first. Otherwise it unpacks the library into a fresh
   * folder, because a JVM loads one path through one class loader only.
   */
  private static void loadLibrary(Path folder) throws IOException {
    NativeLibraryLoader.getInstance().loadLibrary(Files.createDirectory(folder).toString());
    RocksDB.loadLibrary();
    FileUtils.deleteDirectoryQuietly(folder.toFile());
  }
}
