package io.weft.cli;

import static io.weft.cli.Session.literal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @TempDir Path directory;

  @Test
  void theExampleGivesTheLeftJoin() {
    assertThat(run(Path.of("examples/orders/orders.sql"))).as("%s", err).isZero();

    assertThat(out.toString())
        .contains(
            """
            | order_id |   city |  status |  total | order_ver | subsidy | subsidy_ver |
            +----------+--------+---------+--------+-----------+---------+-------------+
            |        1 | Zürich | shipped | 120.00 |         2 |   15.00 |           2 |
            |        2 |  Lagos |  placed |  35.50 |         1 |  <NULL> |      <NULL> |
            +----------+--------+---------+--------+-----------+---------+-------------+
            """);
  }

  @Test
  void runsAScriptAsWindowsSavesIt() throws IOException {
    String script =
        """
        \uFEFF-- Orte
        CREATE TABLE t (s STRING) WITH ('connector'='filesystem', 'path'=%s, 'format'='json');
        BEGIN STATEMENT SET;
          INSERT INTO t VALUES ('Zürich; 東京');
        END;
        SET 'execution.runtime-mode' = 'batch';
        SET parallelism.default = 3;
        SELECT s || ', and more than thirty characters' AS place FROM t;
        SET;
        RESET 'execution.runtime-mode';
        SELECT COUNT(*) AS n FROM (VALUES 1, 2);
        RESET;
        SHOW CREATE TABLE t;
        SHOW TABLES\
        """
            .formatted(literal(directory.resolve("t")));

    assertThat(run(script.replace("\n", "\r\n"))).as("%s", err).isZero();
    assertThat(out.toString().replaceAll(" +", " "))
        .containsSubsequence(
            "\n| place |",
            "\n| Zürich; 東京, and more than thirty characters |",
            "\n| parallelism.default | 3 |",
            "\n| op | n |",
            "\n| +I | 1 |\n| -U | 1 |\n| +U | 2 |",
            "\nCREATE TABLE `default_catalog`",
            "\n| table name |");
  }

  @Test
  void aMistakeNamesItsStatementAndItsPlaceInTheFile() throws IOException {
    assertThat(run("SHOW CATALOGS;\n\n  SELECT 1,\n  nope;\nSHOW MODULES;")).isOne();

    assertThat(out.toString()).contains("default_catalog").doesNotContain("core");
    assertThat(err.toString())
        .startsWith("Cannot run the statement at line 3 of " + directory.resolve("script.sql"))
        .contains("    SELECT 1,\n      nope\n", "line 4, column 3", "Column 'nope' not found")
        .doesNotContain("\tat ");
  }

  @Test
  void aBadRowFailsItsInsertOnceEvenWithCheckpoints() throws IOException {
    Path csv = Files.writeString(directory.resolve("in.csv"), "1\ntwo\n");
    String script =
        """
        SET 'execution.checkpointing.interval' = '1 s';
        CREATE TABLE t (n INT) WITH ('connector'='filesystem', 'path'=%s, 'format'='csv');
        CREATE TABLE u (n INT) WITH ('connector'='blackhole');
        INSERT INTO u SELECT * FROM t;
        """
            .formatted(literal(csv));

    assertThat(run(script)).isOne();
    assertThat(err.toString())
        .startsWith("Cannot run the statement at line 4")
        .contains("Cause: For input string: \"two\"")
        .doesNotContain("\tat ", "Job execution failed");
  }

  @Test
  void aFailedStatementKeepsItsPassword() throws IOException {
    assertThat(run("CREATE CATALOG c WITH ('type'='none', 'password' = 'it''s secret')")).isOne();

    assertThat(err.toString())
        .contains("'type'='none'", "'password' = '******'")
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:none://host/shop?user=flink&password=it''s secret&ssl=true",
        "jdbc:none://host/shop;password=secret;ssl=true",
        "jdbc:none://flink:top@secret@host/shop?ssl=true"
      })
  void aPasswordInAUrlIsHiddenToo(String url) throws IOException {
    String table =
        "CREATE TABLE t (n INT) WITH ('connector' = 'none', 'url' = '%s')".formatted(url);

    // The first error quotes the statement, and Flink's cause of the second lists the options.
    assertThat(run(table + " nonsense")).isOne();
    assertThat(run(table + "; SELECT * FROM t")).isOne();

    assertThat(err.toString())
        .contains("'url' = 'jdbc:none://", "'url'='jdbc:none://", "host/shop", "ssl=true")
        .doesNotContain("secret");
  }

  @Test
  void refusesAFileItCannotRead() throws IOException {
    Path latin = Files.writeString(directory.resolve("latin.sql"), "SELECT 'é'", ISO_8859_1);

    assertThat(run(latin)).isOne();
    assertThat(run(directory.resolve("missing.sql"))).isOne();
    assertThat(err.toString())
        .contains("latin.sql: it is not UTF-8. Save it as UTF-8.")
        .contains("missing.sql: there is no such file.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "x-UTF-16LE-BOM", "UTF-16", "UTF-16LE", "UTF-16BE"})
  void runsNothingOfAFileInAnotherEncoding(Charset encoding) throws IOException {
    // Without a mark, UTF-16 of ASCII text is valid UTF-8, with a NUL beside each character.
    String comment = encoding.name().startsWith("UTF-16") ? "" : "-- Zürich\n";
    Path file = Files.writeString(directory.resolve("f.sql"), comment + "SHOW CATALOGS", encoding);

    assertThat(run(file)).isOne();
    assertThat(out.toString()).isEmpty();
    assertThat(err.toString()).containsPattern("Save (it|the file) as UTF-8");
  }

  private int run(String script) throws IOException {
    return run(Files.writeString(directory.resolve("script.sql"), script));
  }

  private int run(Path file) {
    return Weft.commandLine(List.of(new SqlCommand()))
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute("sql", file.toString());
  }
}
