package io.weft.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Function;

/** Names as they stand in statements. */
public final class Sql {
  /** The server cuts longer names short, with only a notice. */
  public static final int MAX_NAME_BYTES = 63;

  private Sql() {}

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Quoted names with commas between them. */
  public static String quoteAll(List<String> names) {
    return list(names, Sql::quote);
  }

  public static <T> String list(List<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", "));
  }

  public static boolean isTooLong(String name) {
    return name.getBytes(UTF_8).length > MAX_NAME_BYTES;
  }
}
