package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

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

  @Test
  void namesWhatIsLeftOpen() {
    assertThatThrownBy(() -> new Script("f", "SELECT 1;\nSELECT 'a;\nSELECT 2"))
        .hasMessageStartingWith("Cannot read f: A string is left open at or before line 2.");
    assertThatThrownBy(() -> new Script("f", "SELECT 1;\nSELECT 2; /* a\nb"))
        .hasMessageStartingWith(
            "Cannot read f: After line 2, a comment or a backtick is left open");
    assertThatThrownBy(() -> new Script("f", "\nBEGIN STATEMENT SET; INSERT INTO t VALUES 1 END;"))
        .hasMessageStartingWith("Cannot read f: The statement set at line 2 does not end.");
  }
}
