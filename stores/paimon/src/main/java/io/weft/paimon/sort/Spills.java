package io.weft.paimon.sort;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.compression.BlockCompressionFactory;
import org.apache.paimon.compression.CompressOptions;
import org.apache.paimon.disk.ChannelReaderInputView;
import org.apache.paimon.disk.ChannelWriterOutputView;
import org.apache.paimon.disk.FileChannelUtil;
import org.apache.paimon.disk.FileIOChannel;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.utils.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The sorted runs that a buffer has moved to temporary files, within Paimon's limits for its own.
 */
final class Spills {

  private static final int BLOCK_BYTES = 1 << 16;

  private record Spill(FileIOChannel.ID file, int blocks, int entries) {}

  private final @Nullable IOManager disk;
  private final @Nullable BlockCompressionFactory codec;
  private final int mostFiles;
  private final long mostBytes;
  private final List<Spill> spills = new ArrayList<>();
  private final List<AutoCloseable> readers = new ArrayList<>();
  private long bytes;
  private int count;

  /** Without a {@code disk} it takes nothing. */
  Spills(@Nullable IOManager disk, CompressOptions compression, int mostFiles, MemorySize most) {
    this.disk = disk;
    this.mostFiles = mostFiles;
    codec = disk == null ? null : BlockCompressionFactory.create(compression);
    mostBytes = most.getBytes();
  }

  /** Empties the pages into a new file, unless there are none to spill or no room for them. */
  boolean take(Pages pages) throws IOException {
    if (disk == null
        || codec == null
        || pages.count() == 0
        || spills.size() >= mostFiles
        || bytes >= mostBytes
        || pages.count() > Integer.MAX_VALUE / 2 - count) {
      return false;
    }
    FileIOChannel.ID file = disk.createChannel();
    ChannelWriterOutputView out = FileChannelUtil.createOutputView(disk, file, codec, BLOCK_BYTES);
    try (out) {
      pages.writeSorted(out);
    } catch (IOException | RuntimeException e) {
      out.getChannel().deleteChannel();
      throw e;
    }
    spills.add(new Spill(file, out.getBlockCount(), pages.count()));
    bytes += out.getWriteBytes();
    count += pages.count();
    pages.clear();
    return true;
  }

  /** Opens the files, until {@link #clear}. */
  List<Run> open() throws IOException {
    List<Run> runs = new ArrayList<>();
    for (Spill spill : spills) {
      var in = new ChannelReaderInputView(spill.file, disk, codec, BLOCK_BYTES, spill.blocks);
      readers.add(in::close);
      runs.add(
          new Run() {
            private int left = spill.entries;

            @Override
            public @Nullable Entry next(Entry spare) throws IOException {
              if (left == 0) {
                return null;
              }
              left--;
              int size = in.readInt();
              in.readFully(spare.room(size), 0, size);
              return spare.decode();
            }
          });
    }
    return runs;
  }

  /** How many entries the files hold. */
  int count() {
    return count;
  }

  void clear() {
    IOUtils.closeAllQuietly(readers);
    readers.clear();
    spills.forEach(spill -> spill.file.getPathFile().delete());
    spills.clear();
    bytes = 0;
    count = 0;
  }
}
