package io.weft.clickhouse.server;

import java.util.ArrayList;
import java.util.List;

/** Writes and reads names, literals and lists in ClickHouse's SQL. */
public final class Sql {
  private Sql() {}

  public static String name(String name) {
    return quote(name, "`");
  }

  public static String literal(String text) {
    return quote(text, "'");
  }

  private static String quote(String text, String quote) {
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote;
  }

  /** The text of a name or a literal as the server prints it. A bare word is itself. */
  public static String unquote(String printed) {
    if (printed.length() < 2 || !isQuote(printed.charAt(0))) {
      return printed;
    }
    StringBuilder text = new StringBuilder();
    for (int i = 1; i < printed.length() - 1; i++) {
      char c = printed.charAt(i);
      if (c == '\\') {
        c = printed.charAt(++i);
        int control = "0btnfr".indexOf(c);
        c = control < 0 ? c : "\0\b\t\n\f\r".charAt(control);
      }
      text.append(c);
    }
    return text.toString();
  }

  /** Splits at each separator outside quotes and parentheses, and drops empty parts. */
  public static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    char quote = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (quote != 0) {
        i += c == '\\' ? 1 : 0;
        quote = c == quote ? 0 : quote;
      } else if (isQuote(c)) {
        quote = c;
      } else if (c == '(' || c == ')') {
        depth += c == '(' ? 1 : -1;
      } else if (c == separator && depth == 0) {
        parts.add(text.substring(start, i));
        start = i + 1;
      }
    }
    parts.add(text.substring(start));
    return parts.stream().map(String::strip).filter(part -> !part.isEmpty()).toList();
  }

  private static boolean isQuote(char c) {
    return c == '`' || c == '\'';
  }

  /** A type or an engine as the server prints it, such as {@code Decimal(12, 2)}. */
  public record Call(String name, List<String> arguments) {
    public static Call parse(String text) {
      int open = text.indexOf('(');
      return open < 0
          ? new Call(text, List.of())
          : new Call(
              text.substring(0, open), split(text.substring(open + 1, text.length() - 1), ','));
    }

    public String argument(int index) {
      return arguments.get(index);
    }

    public int number(int index) {
      return Integer.parseInt(argument(index));
    }
  }
}
