package io.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Subcommand;
import io.weft.cli.Weft;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

/** The examples, run by the commands that the docs give. */
class ExamplesTest {
  @Test
  void sql() {
    assertThat(run("sql", "examples/lookup/lookup.sql"))
        .contains(
            """
            |       10 |   Acme | Zürich |
            |       11 | Globex |  Lagos |
            |       12 | <NULL> | <NULL> |
            """);
  }

  @Test
  void function() {
    assertThat(run("example", "function"))
        .isEqualTo(
            """
            SQL, inner join:
            +I[10, Acme, Zürich]
            +I[11, Globex, Lagos]
            Table API, left join:
            +I[10, Acme, Zürich]
            +I[11, Globex, Lagos]
            +I[12, null, null]
            """);
  }

  @Test
  void dataStream() {
    assertThat(run("example", "datastream"))
        .isEqualTo(
            """
            Delivery[order=10, address=Acme, Zürich]
            Delivery[order=11, address=Globex, Lagos]
            Delivery[order=12, address=unknown]
            """);
  }

  @Test
  void wide() {
    assertThat(run("example", "wide"))
        .isEqualTo("+I[1, shipped, 2, 15.00, 1]\n+I[2, placed, 1, null, null]\n");
  }

  @Test
  void layers() {
    String[] shown = run("example", "layers").split("After rebates", -1);

    assertThat(shown[0]).containsPattern("1995 \\| +MAIL \\|");
    assertThat(shown[1]).containsPattern("1995 \\| +TRUCK \\|").doesNotContain("MAIL |");
  }

  static String run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        Weft.commandLine(ServiceLoader.load(Subcommand.class))
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments);
    assertThat(exitCode).as("%s", err).isZero();
    return out.toString();
  }
}
