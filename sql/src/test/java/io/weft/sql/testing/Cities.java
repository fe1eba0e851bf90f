package io.weft.sql.testing;

import io.weft.postgres.Database;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;
import org.apache.paimon.table.sink.TableCommitImpl;

/**
 * The dimension {@code dim (id, city, kind, twin)} on either store. Its {@code twin} is its id
 * again, but no key.
 */
public final class Cities {
  /** Where it is, and how it is cached. */
  public enum Store {
    PAIMON("'bucket' = '1', 'weft.refresh-interval' = '20 ms'"),
    PAIMON_PARTIAL("'bucket' = '1', 'weft.refresh-interval' = '20 ms', 'weft.cache' = 'partial'"),
    POSTGRES("'weft.cache' = 'none'"),
    POSTGRES_PARTIAL("'weft.cache' = 'partial', 'weft.refresh-interval' = '1 h'"),
    POSTGRES_FULL("'weft.cache' = 'full', 'weft.refresh-interval' = '1 h'"),
    POSTGRES_LOG("'weft.follow-log' = 'true', 'weft.refresh-interval' = '20 ms'");

    private final String options;

    Store(String options) {
      this.options = options;
    }
  }

  private final Lake lake;
  private final Database db;
  private long commits;

  /** Creates the table, which sessions made from now on know. */
  public Cities(Store store, Lake lake, Database db) {
    this.lake = lake;
    this.db = store.name().startsWith("PAIMON") ? null : db;
    if (this.db != null) {
      db.execute(
          "CREATE TABLE dim (id int PRIMARY KEY, city text, kind int, twin int)",
          "CREATE PUBLICATION " + db.schema() + " FOR TABLE dim");
    }
    lake.create(
        lake.batch(),
        "CREATE TABLE dim (id INT PRIMARY KEY NOT ENFORCED, city STRING, kind INT, twin INT) WITH (%s)"
            .formatted(this.db == null ? store.options : db.options("dim") + ", " + store.options));
  }

  public Cities put(int id, String city) {
    return put(List.of(id), city, 0, null);
  }

  /** Commits rows. Only Paimon takes a watermark. */
  public Cities put(List<Integer> ids, String city, int kind, Long watermark) {
    if (db != null) {
      ids.forEach(id ->
          db.execute(
              "INSERT INTO dim VALUES (%d, '%s', %d, %1$d) ON CONFLICT (id) DO UPDATE SET city = excluded.city"
                  .formatted(id, city, kind)));
      return this;
    }
    StreamWriteBuilder builder =
        lake.table("dim").copy(Map.of("write-only", "true")).newStreamWriteBuilder();
    try (StreamTableWrite write = builder.newWrite();
        TableCommitImpl commit = (TableCommitImpl) builder.newCommit()) {
      for (int id : ids) {
        write.write(GenericRow.of(id, BinaryString.fromString(city), kind, id));
      }
      ManifestCommittable all = new ManifestCommittable(++commits, watermark);
      write.prepareCommit(false, commits).forEach(all::addFileCommittable);
      commit.commit(all);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return this;
  }
}
