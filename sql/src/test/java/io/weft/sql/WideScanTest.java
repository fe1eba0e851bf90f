package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Paimon's scan options must not make a batch read take patches for rows. */
class WideScanTest {

  @RegisterExtension final Lake lake = new Lake();

  @Test
  void aFilterOverTwoGroupsFindsARowThatNoFileHoldsWhole() {
    Session sql =
        lake.batch()
            .execute(
                """
                CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a INT, b INT)
                WITH ('weft.join' = 'inner', 'bucket' = '1', 'write-only' = 'true',
                  'deletion-vectors.enabled' = 'true',
                  'fields.a.sequence-group' = '', 'fields.b.sequence-group' = '')
                """,
                "INSERT INTO t (id, a) VALUES (1, 2)",
                "INSERT INTO t (id, b) VALUES (1, 3)");
    String query = "SELECT id FROM t /*+ OPTIONS(%s) */ WHERE a = 2 AND b = 3";

    for (String hint :
        List.of("'deletion-vectors.merge-on-read' = 'true'", "'batch-scan-mode' = 'compact'")) {
      assertThat(sql.rows(query.formatted(hint))).as(hint).containsExactly("1");
    }
    assertThatThrownBy(() -> sql.rows(query.formatted("'scan.mode' = 'latest-delta'")))
        .hasStackTraceContaining("one commit's files hold patches");
  }
}
