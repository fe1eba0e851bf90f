package io.weft.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.Strings;

/** A file of SQL statements. It is split as a whole, so a broken file runs none of them. */
public final class Script {
  private final String name;
  private final List<Statement> statements;

  public Script(String name, String text) {
    this.name = name;
    String clean =
        Strings.CS.removeStart(text, "\uFEFF").lines().collect(Collectors.joining("\n", "", "\n"));
    try {
      statements = Splitter.split(clean);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Cannot read %s: %s".formatted(name, e.getMessage()), e);
    }
  }

  static Script read(Path file) throws IOException {
    try {
      return new Script(file.toString(), Files.readString(file));
    } catch (NoSuchFileException e) {
      throw new IOException("Cannot read %s: there is no such file.".formatted(file), e);
    } catch (CharacterCodingException e) {
      throw new IOException(
          "Cannot read %s: it is not UTF-8. Save it as UTF-8.".formatted(file), e);
    } catch (IOException e) {
      throw new IOException("Cannot read %s.".formatted(file), e);
    }
  }

  /** A script from under {@code examples}, with this directory for its {@code ${warehouse}}. */
  public static Script bundled(String path, Path warehouse) throws IOException {
    return bundled(path, Map.of("warehouse", warehouse));
  }

  /** A script from under {@code examples}, with a string literal for each {@code ${variable}}. */
  public static Script bundled(String path, Map<String, ?> variables) throws IOException {
    String text =
        IOUtils.resourceToString(
            "io/weft/" + path, StandardCharsets.UTF_8, Script.class.getClassLoader());
    for (var variable : variables.entrySet()) {
      text = text.replace("${" + variable.getKey() + "}", Session.literal(variable.getValue()));
    }
    return new Script("examples/" + path, text);
  }

  /** The statements in order, for a caller that runs them itself. */
  public List<String> statements() {
    return statements.stream().map(Statement::positioned).toList();
  }

  /** Runs each statement to its end and prints its result. The first failure stops the script. */
  public void run(Session session, PrintWriter out) {
    for (Statement statement : statements) {
      try {
        Results.print(session, session.execute(statement.positioned()), out);
      } catch (RuntimeException | AssertionError | LinkageError e) {
        // The planner reports some queries that it cannot handle by assertion, and a connector
        // whose jar is missing by a linkage error.
        throw new IllegalStateException(
            "Cannot run the statement at line %d of %s:\n%s"
                .formatted(statement.line(), name, statement.redacted().indent(4)),
            e);
      }
    }
  }
}
