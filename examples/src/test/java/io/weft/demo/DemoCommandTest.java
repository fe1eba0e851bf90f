package io.weft.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void passesItsCheckUntilTheResultIsTamperedWith() {
    DemoCommand tampering =
        new DemoCommand() {
          @Override
          int check(Demo demo) throws IOException {
            assertThat(super.check(demo)).as("%s", out).isZero();
            demo.session()
                .start(
                    """
                    INSERT INTO lake.shop.order_wide (order_id, subsidy, subsidy_ver)
                    VALUES (1, 0.01, 99)
                    """)
                .await();
            demo.totals().forget("PERU");
            return super.check(demo);
          }
        };

    assertThat(run(tampering, "0.002")).isOne();
    assertThat(err.toString()).isEmpty();
    assertThat(out.toString())
        .containsSubsequence(
            "300 customers signed up.",
            "Round 3 of 3",
            "| Customer#",
            "Throughput: ",
            "Checkpoints of the merging job: ",
            "The wide table is right",
            "The running total is right. All 25 rows are equal.",
            "The wide table is WRONG.",
            "Rows that differ in `subsidy`: 1\n    order_id=1: expected ",
            "The running total is WRONG.",
            "Missing rows: 1\n    nation='PERU'");
  }

  @Test
  void refusesAScaleWithNoData() {
    assertThat(run(new DemoCommand(), "0")).isOne();
    assertThat(err.toString())
        .startsWith("Cannot use --scale 0.0. Give a value from 0.001 to 1000.");
  }

  private int run(DemoCommand command, String scale) {
    return Weft.commandLine(List.of(command))
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute("demo", "--scale", scale);
  }
}
