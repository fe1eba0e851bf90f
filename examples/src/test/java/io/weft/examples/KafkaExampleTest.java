package io.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Session;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import org.junit.jupiter.api.Test;

class KafkaExampleTest {
  @Test
  void mergesUpdatesDeletesTombstonesAndReinserts() {
    assertThat(ExamplesTest.run("example", "kafka").replaceAll(" +", " "))
        .contains(
            """
            | 1 | shipped | 120.00 | 210 | 15.00 | TRUE |
            | 2 | placed | 35.50 | 110 | <NULL> | <NULL> |
            | 3 | placed | 85.00 | 300 | 8.00 | TRUE |
            | 4 | placed | 19.90 | 130 | 2.50 | TRUE |
            +-\
            """,
            "4 rows in set");
  }

  /** Planning reaches no broker. */
  @Test
  void keepsStateOnlyWhereATombstoneIsNotEnough() throws IOException {
    try (EmbeddedFlink flink = new EmbeddedFlink();
        Session session = new Session(flink)) {
      KafkaExample.tables(flink.directory().resolve("warehouse"), "unused")
          .run(session, new PrintWriter(Writer.nullWriter()));
      String job = KafkaExample.job();

      assertThat(session.explain(job))
          .contains("orders", "subsidies")
          .doesNotContain("ChangelogNormalize", "upsertMaterialize");
      assertThat(session.explain(job.replace("FROM subsidies", "FROM subsidies WHERE amount > 5")))
          .contains("ChangelogNormalize")
          .doesNotContain("upsertMaterialize");
    }
  }
}
