package io.weft.core.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.apache.flink.util.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One store's files. Its process locks a file beside the folder, so a lock that can be taken marks
 * the folder of a dead process.
 */
final class SpillFolder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SpillFolder.class);
  private static final String PREFIX = "weft-cache-";
  private static final String LOCK = ".lock";

  /** Closing any channel drops all of a process's locks on that file, so it never tests its own. */
  private static final String OWN_PREFIX =
      PREFIX
          + ProcessHandle.current().pid()
          + "-"
          + ManagementFactory.getRuntimeMXBean().getStartTime()
          + "-";

  private final Path path;
  private final FileChannel lock;

  SpillFolder(Path directory) throws IOException {
    Files.createDirectories(directory);
    path = directory.resolve(OWN_PREFIX + UUID.randomUUID());
    lock = FileChannel.open(lockOf(path), CREATE_NEW, WRITE);
    try {
      lock.lock();
      Files.createDirectory(path);
      if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  Path resolve(String name) {
    return path.resolve(name);
  }

  /** Deletes what killed processes left in this directory. */
  static void removeAbandoned(Path directory) {
    if (!Files.isDirectory(directory)) {
      return;
    }
    try (DirectoryStream<Path> locks = Files.newDirectoryStream(directory, PREFIX + "*" + LOCK)) {
      for (Path lock : locks) {
        String name = String.valueOf(lock.getFileName());
        if (!name.startsWith(OWN_PREFIX)) {
          removeIfAbandoned(directory.resolve(name.substring(0, name.length() - LOCK.length())));
        }
      }
    } catch (IOException e) {
      LOG.warn("Cannot look for abandoned caches in {}.", directory, e);
    }
  }

  private static void removeIfAbandoned(Path folder) {
    try (FileChannel channel = FileChannel.open(lockOf(folder), WRITE)) {
      if (channel.tryLock() != null) {
        LOG.info("Removing {}, which a killed process left.", folder);
        delete(folder);
      }
    } catch (IOException | OverlappingFileLockException e) {
      LOG.debug("Leaving {}: it is another user's, or is being removed.", folder, e);
    }
  }

  private static Path lockOf(Path folder) {
    return folder.resolveSibling(folder.getFileName() + LOCK);
  }

  private static void delete(Path folder) throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
    Files.deleteIfExists(lockOf(folder));
  }

  @Override
  public void close() {
    try (lock) {
      delete(path);
    } catch (IOException e) {
      LOG.warn("Cannot remove {}.", path, e);
    }
  }
}
