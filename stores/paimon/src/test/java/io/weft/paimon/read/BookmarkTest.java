package io.weft.paimon.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BookmarkTest {

  private static final int TRIES = Fuzz.tries(300);

  @TempDir Path directory;

  @Test
  void aDamagedFileGivesABookmarkOrAClearError() throws Exception {
    FileStoreTable table = new PaimonPeople(directory, Map.of()).table();
    new Bookmark(12, true).write(table, "c");
    assertThat(Bookmark.read(table, "c")).contains(new Bookmark(12, true));
    Path file = directory.resolve("db.db/people/consumer/consumer-c");
    String valid = Files.readString(file);
    String[] pieces = {"", "null", "-", "\"", "[", "}", "1e999", ":", ","};
    Random random = new Random(Long.getLong("weft.seed", 1));
    int refused = 0;
    for (int i = 0; i < TRIES; i++) {
      int from = random.nextInt(valid.length());
      int to = random.nextInt(from, valid.length() + 1);
      String json =
          valid.substring(0, from) + pieces[random.nextInt(pieces.length)] + valid.substring(to);
      Files.writeString(file, json);
      try {
        assertThat(Bookmark.read(table, "c").orElseThrow().snapshot()).as(json).isNotNegative();
      } catch (IOException e) {
        assertThat(e).as(json).hasMessageStartingWith("Cannot read consumer 'c' of db.people");
        refused++;
      }
    }
    assertThat(refused).isBetween(1, TRIES - 1);
  }
}
