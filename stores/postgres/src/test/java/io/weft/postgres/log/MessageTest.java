package io.weft.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import io.weft.postgres.Database;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MessageTest {
  @RegisterExtension final Database db = new Database();

  /** The server's own messages, with bytes changed and ends cut off. */
  @Test
  void aDamagedMessageIsReadOrRefusedByName() throws Exception {
    db.execute(
            "CREATE TYPE mood AS ENUM ('ok')",
            "CREATE TABLE t (id int PRIMARY KEY, a text, m mood)")
        .publish("t")
        .execute(
            "SELECT pg_create_logical_replication_slot('fuzz', 'pgoutput')",
            "SET synchronous_commit = on",
            "INSERT INTO t VALUES (1, 'é', 'ok'); UPDATE t SET a = NULL; DELETE FROM t; TRUNCATE t");
    List<byte[]> messages =
        db
            .rows(
                "SELECT encode(data, 'hex') FROM pg_logical_slot_get_binary_changes('fuzz', NULL, NULL, 'proto_version', '1', 'publication_names', 't')")
            .stream()
            .map(HexFormat.of()::parseHex)
            .toList();
    Set<String> kinds = new HashSet<>();
    for (byte[] message : messages) {
      kinds.add(Message.parse(ByteBuffer.wrap(message)).getClass().getSimpleName());
    }
    assertThat(kinds)
        .containsExactlyInAnyOrder("Begin", "Remark", "Relation", "Change", "Truncate", "End");

    double refused =
        Fuzz.bytes(
            20_000,
            messages,
            damaged -> {
              if (Message.parse(ByteBuffer.wrap(damaged)) instanceof Message.Change change) {
                assertInside(change.before(), damaged.length);
                assertInside(change.after(), damaged.length);
              }
            });
    assertThat(refused).isBetween(0.1, 0.9);
  }

  private static void assertInside(Tuple row, int size) {
    for (int column = 0; row != null && column < row.width(); column++) {
      byte[] value = row.has(column) ? row.bytes(column) : null;
      assertThat(value == null ? 0 : value.length).isLessThan(size);
    }
  }

  @Test
  void aMomentComparesIdsAcrossTheirWraparound() {
    long wrap = 3L << 32;
    Moment moment = Moment.parse("%d:%d:%1$d,%d".formatted(wrap - 5, wrap + 10, wrap + 4), 0);
    assertThat(IntStream.of(-6, -5, -4, 3, 4, 9, 10, 11).filter(moment::sees))
        .containsExactly(-6, -4, 3, 9);
  }
}
