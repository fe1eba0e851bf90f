package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Session;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A SQL snippet. Its strings hold no semicolon and no double dash.
 *
 * @param onRun notes that all its statements have been handed to an engine
 */
record Sql(String code, Runnable onRun) {
  private static final Pattern STATEMENT =
      Pattern.compile("(?s)EXECUTE STATEMENT SET BEGIN.*?;\\s*END|[^;\\s][^;]*");

  /** With the test's own address, path or name in place of the page's. */
  Sql with(String onPage, Object own) {
    assertThat(code).contains(onPage);
    return new Sql(code.replace(onPage, own.toString()), onRun);
  }

  /** Runs each statement to its end. */
  void run(Session session) {
    each(session::execute);
  }

  /** Runs a snippet of one statement. */
  <T> T on(Function<String, T> engine) {
    List<T> results = each(engine);
    assertThat(results).as("statements in %s", code).hasSize(1);
    return results.getFirst();
  }

  /** Runs the statements in order, and returns what each gave. */
  <T> List<T> each(Function<String, T> engine) {
    assertThat(code)
        .as("A test may reach only its own servers and files.")
        .doesNotContain("localhost", "file:///data");
    List<String> statements =
        STATEMENT.matcher(code.replaceAll("--.*", "")).results().map(MatchResult::group).toList();
    List<T> results = statements.stream().map(String::strip).map(engine).toList();
    onRun.run();
    return results;
  }
}
