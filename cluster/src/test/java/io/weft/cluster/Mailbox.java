package io.weft.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A replayable source: a directory that a job watches. Each file is read in order, but files can
 * overtake each other.
 */
final class Mailbox {
  private final Path watched;
  private final Path archive;
  private int sent;
  private int marked;
  private int retired;

  Mailbox(Path home) throws IOException {
    watched = Files.createDirectories(home.resolve("watched"));
    archive = Files.createDirectories(home.resolve("archive"));
  }

  /** The options of a table that follows the files as they come. */
  String streamOptions(String format) {
    return options(watched, format) + ", 'source.monitor-interval' = '400 ms'";
  }

  /** The options of a table of all files that were ever sent. */
  String batchOptions(String format) {
    return options(archive, format);
  }

  private static String options(Path directory, String format) {
    return "'connector' = 'filesystem', 'path' = '%s', 'format' = '%s'"
        .formatted(directory.toUri(), format);
  }

  void send(List<String> lines) throws IOException {
    String name = Integer.toString(sent++);
    Files.createLink(watched.resolve(name), Files.write(archive.resolve(name), lines));
  }

  /**
   * Takes away the files from before the previous call, so that watching stays cheap. A checkpoint
   * must be past them.
   */
  void retire() throws IOException {
    while (retired < marked) {
      Files.delete(watched.resolve(Integer.toString(retired++)));
    }
    marked = sent;
  }
}
