package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A directory for spill files: a small file system of its own, if this user may mount one. */
final class SpillDisk implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SpillDisk.class);

  final Path directory;
  private final boolean mounted;
  private final Thread hook;

  SpillDisk(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
    mounted = succeeds("mount", "-t", "tmpfs", "-o", "size=192m", "tmpfs", directory.toString());
    hook = ShutdownHookUtil.addShutdownHook(this, directory.toString(), LOG);
  }

  boolean canFill() {
    return mounted;
  }

  /** Takes all the space that is free, but for these bytes. */
  void fill(long spared) throws IOException {
    byte[] block = new byte[1 << 16];
    try (OutputStream filler = Files.newOutputStream(filler())) {
      while (directory.toFile().getUsableSpace() > spared) {
        filler.write(block);
      }
    } catch (IOException e) {
      assertThat(e).hasMessageContaining("No space left");
    }
  }

  void free() throws IOException {
    Files.deleteIfExists(filler());
  }

  private Path filler() {
    return directory.resolve("filler");
  }

  private static boolean succeeds(String... command) {
    try {
      return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
    } catch (IOException _) {
      return false;
    }
  }

  @Override
  public void close() {
    if (mounted) {
      assertThat(succeeds("umount", "--lazy", directory.toString())).isTrue();
    }
    ShutdownHookUtil.removeShutdownHook(hook, directory.toString(), LOG);
  }
}
