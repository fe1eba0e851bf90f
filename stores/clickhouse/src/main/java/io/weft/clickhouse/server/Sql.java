package io.weft.clickhouse.server;

import com.google.common.primitives.Ints;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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

  /** The time zone of this name, if Java knows it. */
  public static Optional<ZoneId> zone(String name) {
    try {
      // The server's database of zones has these as fixed offsets.
      return Optional.of(
          ZoneId.of(name, Map.of("EST", "-05:00", "MST", "-07:00", "HST", "-10:00")));
    } catch (DateTimeException _) {
      return Optional.empty();
    }
  }

  private static boolean isQuote(char c) {
    return c == '`' || c == '\'';
  }

  /** A type or an engine as the server prints it, such as {@code Decimal(12, 2)}. */
  public record Call(String name, List<String> arguments) {
    public static Call parse(String text) {
      int open = text.indexOf('(');
      return open < 0 || !text.endsWith(")")
          ? new Call(text, List.of())
          : new Call(
              text.substring(0, open), split(text.substring(open + 1, text.length() - 1), ','));
    }

    /** Empty if there is none. */
    public String argument(int index) {
      return index < arguments.size() ? arguments.get(index) : "";
    }

    /** Negative unless the argument is a number of at most this size. */
    public int number(int index, int most) {
      Integer number = Ints.tryParse(argument(index));
      return number == null || number > most ? -1 : number;
    }
  }
}
