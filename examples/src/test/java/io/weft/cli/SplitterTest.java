package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.fuzz.Fuzz;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SplitterTest {
  @Test
  void onlyBareSemicolonsEndStatements() {
    String script =
        """
        -- SELECT 'it; /* opens nothing
        SELECT 'a;''b', `c;``d` /* ; ' */ FROM t /*+ OPTIONS('k'='--;') */;;
        /** SELECT; */ SELECT CASE WHEN a THEN b END; SELECT
        \t'é;' -- ;
        """;

    assertThat(Splitter.split(script))
        .containsExactly(
            new Statement(
                "SELECT 'a;''b', `c;``d` /* ; ' */ FROM t /*+ OPTIONS('k'='--;') */", 2, 1),
            new Statement("SELECT CASE WHEN a THEN b END", 3, 16),
            new Statement("SELECT\n\t'é;'", 3, 47));
  }

  @Test
  void aStatementSetIsOneStatementInEitherSpelling() {
    String body =
        "\n  INSERT INTO t SELECT CASE WHEN a THEN 'END;' END;\n  INSERT INTO u VALUES 1;\nend";

    assertThat(
            Splitter.split("EXECUTE STATEMENT SET BEGIN" + body + ";\nbegin statement set;" + body))
        .containsExactly(
            new Statement("EXECUTE STATEMENT SET BEGIN" + body, 1, 1),
            new Statement("EXECUTE STATEMENT SET BEGIN " + body, 5, 1));
  }

  @Test
  void aScriptOfCommentsHasNoStatements() {
    assertThat(new Script("f", "").statements()).isEmpty();
    assertThat(new Script("f", "/* a */ -- b").statements()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "2018, LEFT SINGLE QUOTATION MARK",
    "201C, LEFT DOUBLE QUOTATION MARK",
    "2013, EN DASH",
    "00A0, NO-BREAK SPACE",
    "FEFF, ZERO WIDTH NO-BREAK SPACE",
    "FF1B, FULLWIDTH SEMICOLON",
    "1F600, GRINNING FACE"
  })
  void namesAPastedCharacterUnlessItIsText(String code, String name) {
    String pasted = Character.toString(Integer.parseInt(code, 16));
    String asText = "SELECT '%1$s' AS `%1$s`".formatted(pasted);

    assertThat(new Script("f", asText + "; -- " + pasted).statements()).containsExactly(asText);
    assertThatThrownBy(() -> new Script("f", asText + ";\r\n/* a */\r\n\tSELECT " + pasted + "a"))
        .hasMessageStartingWith(
            "Cannot read f: The character U+%s (%s) at line 3, column 9 is not SQL.", code, name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r\n", "\r", " \n"})
  void lineEndsAndEmptyLinesChangeNoStatement(String end) {
    String script = "\uFEFF-- Städte\nSELECT 'é';\n\n  \nSELECT 2; -- last\n\n".replace("\n", end);

    assertThat(new Script("f", script).statements())
        .containsExactly("\nSELECT 'é'", "\n\n\n\nSELECT 2");
  }

  @Test
  void namesWhatIsLeftOpen() {
    assertThatThrownBy(() -> new Script("f", "SELECT 1;\nSELECT 'a;\nSELECT 2"))
        .hasMessageStartingWith("Cannot read f: A string is left open at or before line 2.");
    assertThatThrownBy(() -> new Script("f", "SELECT 1;\nSELECT 2; /* a\nb"))
        .hasMessageStartingWith("Cannot read f: The comment at line 2, column 11 is left open.");
    assertThatThrownBy(() -> new Script("f", "SELECT 1;\n\tSELECT `a\nFROM t"))
        .hasMessageStartingWith("Cannot read f: The name at line 2, column 9 is left open.");
    assertThatThrownBy(() -> new Script("f", "SELECT 1;\n/*" + " long\n".repeat(5000)))
        .hasMessageStartingWith("Cannot read f: The comment at line 2, column 1 is left open.");
    assertThatThrownBy(() -> new Script("f", "\nBEGIN STATEMENT SET; INSERT INTO t VALUES 1 END;"))
        .hasMessageStartingWith("Cannot read f: The statement set at line 2 does not end.");
  }

  /** For more, set {@code -Dweft.fuzz}. */
  @Test
  void anyTextIsSplitInPlaceOrRefusedWithItsLine() {
    List<String> pieces =
        List.of(
            ";",
            ";",
            " ",
            " ",
            "\n",
            "\r",
            "\t",
            "\f",
            "'",
            "''",
            "'a;'",
            "`",
            "`a;`",
            "\"",
            "[",
            "]",
            "--",
            "//",
            "/*",
            "/*+",
            "/**",
            "*/",
            "\\",
            "a",
            "1",
            ".",
            "e",
            "x'",
            "U&'",
            "N'",
            "_utf8'",
            "E'",
            "$",
            "?",
            "{",
            "#",
            "é",
            "\0",
            "\uFEFF",
            "\u2028",
            "\u0085",
            "😀",
            "SELECT ",
            "FROM ",
            "TABLE ",
            "a-b",
            "END",
            "BEGIN STATEMENT SET",
            "EXECUTE STATEMENT SET BEGIN ");
    Random random = new Random(Long.getLong("weft.seed", 1));
    int split = 0;
    for (int left = Fuzz.tries(5000); left > 0; left--) {
      String text =
          random
              .ints(random.nextInt(12), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      List<String> statements = new ArrayList<>();
      Throwable refusal =
          catchThrowable(() -> statements.addAll(new Script("f", text).statements()));
      if (refusal != null) {
        assertThat(refusal)
            .as(text)
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageFindingMatch("^Cannot read f: .* line \\d+");
      }
      List<String> lines = text.replaceFirst("^\uFEFF", "").lines().toList();
      for (String statement : statements) {
        // The client's spelling of a set is rewritten.
        if (!text.contains("BEGIN STATEMENT SET")) {
          int line = statement.length() - statement.replaceFirst("^\n+", "").length();
          int column = statement.length() - statement.replaceFirst("^\n* *", "").length() - line;
          assertThat(String.join("\n", lines.subList(line, lines.size())).substring(column) + "\n")
              .as(text)
              .startsWith(statement.substring(line + column));
          split++;
        }
      }
    }
    assertThat(split).isPositive();
  }
}
