package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guide to moving from a join, run by the commands that it gives. */
class MigrationTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void theWideTableEqualsTheJoinAndAWrongDayShowsAsAnOrphan(@TempDir Path directory)
      throws IOException {
    String tables =
        Files.readString(Path.of("examples/migration/tables.sql"))
            .replace("'target/migration'", Session.literal(directory));
    String init = Files.writeString(directory.resolve("tables.sql"), tables).toString();
    String both =
        Files.writeString(
                directory.resolve("both.sql"),
                tables + Files.readString(Path.of("examples/migration/both.sql")))
            .toString();
    String orphans = Files.readString(Path.of("examples/migration/orphans.sql"));

    assertThat(run("sql", both)).as("%s", err).isZero();
    assertThat(run("compare", "--init", init, "order_joined", "order_wide"))
        .as("%s%s", out, err)
        .isZero();
    assertThat(out.toString()).endsWith("All 2 rows are equal.\n");

    String ownDay =
        "INSERT INTO order_wide (order_day, order_id, subsidy, subsidy_ver) SELECT CAST(paid_at AS DATE), order_id, amount, version FROM subsidies;";
    assertThat(
            run(
                "sql",
                Files.writeString(directory.resolve("wrong.sql"), tables + ownDay + orphans)
                    .toString()))
        .as("%s", err)
        .isZero();
    assertThat(out.toString()).containsPattern("2024-03-02 \\| +1 \\|");
    assertThat(
            run(
                "compare",
                "--init",
                init,
                "--key",
                "order_id",
                "SELECT order_id, status FROM order_joined",
                "SELECT order_id, 'placed' AS status FROM order_wide"))
        .isOne();
    assertThat(out.toString())
        .contains(
            "Rows that differ in `status`: 1\n    order_id=1: expected 'shipped', actual 'placed'");
  }

  private int run(String... arguments) {
    return Weft.commandLine(ServiceLoader.load(Subcommand.class))
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(arguments);
  }
}
