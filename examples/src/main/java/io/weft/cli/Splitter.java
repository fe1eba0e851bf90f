package io.weft.cli;

import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.BEGIN;
import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.BTID;
import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.END;
import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.EOF;
import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.QUOTE;
import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.SEMICOLON;
import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.SET;
import static org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants.STATEMENT;

import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImplTokenManager;
import org.apache.flink.sql.parser.impl.SimpleCharStream;
import org.apache.flink.sql.parser.impl.Token;
import org.apache.flink.sql.parser.impl.TokenMgrError;

/**
 * Cuts a script into statements with Flink's own lexer, so that both agree on what is a string, an
 * identifier or a comment. A statement set is one statement.
 */
final class Splitter {
  private static final List<Integer> OPENS_SET = List.of(STATEMENT, SET, BEGIN);

  /** The SQL client's spelling, which a table environment cannot run. */
  private static final List<Integer> CLIENT_SET = List.of(BEGIN, STATEMENT, SET);

  /** The tokens between two semicolons, by kind, and their extent in the script. */
  private record Piece(List<Integer> kinds, int start, int end) {}

  private final String script;
  private final SimpleCharStream characters;
  private final FlinkSqlParserImplTokenManager lexer;
  private final int[] lineStarts;
  private int cursor;

  private Splitter(String script) {
    this.script = script;
    lineStarts =
        IntStream.rangeClosed(0, script.length())
            .filter(i -> i == 0 || script.charAt(i - 1) == '\n')
            .toArray();
    // The lexer would count a tab as several columns.
    characters = new SimpleCharStream(new StringReader(script.replace('\t', ' ')));
    // BTID is its state for identifiers in backticks, which is Flink's dialect.
    lexer = new FlinkSqlParserImplTokenManager(characters, BTID);
  }

  /** Splits a script whose lines end in line feeds. */
  static List<Statement> split(String script) {
    return new Splitter(script).statements();
  }

  private List<Statement> statements() {
    List<Statement> statements = new ArrayList<>();
    Deque<Piece> pieces = pieces();
    while (!pieces.isEmpty()) {
      Piece first = pieces.remove();
      String text;
      if (first.kinds().equals(CLIENT_SET)) {
        int body = pieces.isEmpty() ? first.end() : pieces.element().start();
        String lines = script.substring(first.start(), body).replaceAll("[^\n]", " ");
        text =
            "EXECUTE STATEMENT SET BEGIN"
                + lines.replaceFirst("^ +", " ")
                + script.substring(body, endOfSet(first, pieces));
      } else if (Collections.indexOfSubList(first.kinds(), OPENS_SET) >= 0) {
        text = script.substring(first.start(), endOfSet(first, pieces));
      } else {
        text = script.substring(first.start(), first.end());
      }
      int column = first.start() - script.lastIndexOf('\n', first.start());
      statements.add(new Statement(text, line(first.start()), column));
    }
    return statements;
  }

  private int endOfSet(Piece first, Deque<Piece> rest) {
    while (!rest.isEmpty()) {
      Piece piece = rest.remove();
      if (piece.kinds().equals(List.of(END))) {
        return piece.end();
      }
    }
    throw new IllegalArgumentException(
        "The statement set at line %d does not end. Put a semicolon after each INSERT, and then END."
            .formatted(line(first.start())));
  }

  private Deque<Piece> pieces() {
    Deque<Piece> pieces = new ArrayDeque<>();
    List<Integer> kinds = new ArrayList<>();
    int start = 0;
    int end = 0;
    Token token;
    do {
      token = next();
      if (token.kind != SEMICOLON && token.kind != EOF) {
        if (kinds.isEmpty()) {
          start = cursor - token.image.length();
        }
        end = cursor;
        kinds.add(token.kind);
      } else if (!kinds.isEmpty()) {
        pieces.add(new Piece(List.copyOf(kinds), start, end));
        kinds.clear();
      }
    } while (token.kind != EOF);
    return pieces;
  }

  /** Reads a token and moves the cursor to its end. */
  private Token next() {
    Token token;
    try {
      token = lexer.getNextToken();
    } catch (TokenMgrError e) {
      throw new IllegalArgumentException(unreadable());
    }
    if (token.kind == QUOTE) {
      throw new IllegalArgumentException(
          "A string is left open at or before line %d. Close it with a straight quote ('), and write a quote inside it as two."
              .formatted(token.beginLine));
    }
    if (token.kind != EOF) {
      cursor = lineStarts[token.beginLine - 1] + token.beginColumn - 1 + token.image.length();
    }
    return token;
  }

  /** Says what the lexer had begun to read when it failed. */
  private String unreadable() {
    int line = characters.getBeginLine();
    int column = characters.getBeginColumn();
    int first = script.codePointAt(lineStarts[line - 1] + column - 1);
    String place = "line %d, column %d".formatted(line, column);
    return switch (first) {
      case '/' -> "The comment at %s is left open. End it with */.".formatted(place);
      case '`' -> "The name at %s is left open. End it with a backtick.".formatted(place);
      case 0 -> "There is a NUL at %s, as in UTF-16. Save the file as UTF-8.".formatted(place);
      default ->
          ("The character U+%04X (%s) at %s is not SQL. Outside strings, comments and backticks,"
                  + " use plain spaces, quotes and punctuation.")
              .formatted(
                  first, Objects.requireNonNullElse(Character.getName(first), "unassigned"), place);
    };
  }

  private int line(int offset) {
    int found = Arrays.binarySearch(lineStarts, offset);
    return found >= 0 ? found + 1 : -found - 1;
  }
}
