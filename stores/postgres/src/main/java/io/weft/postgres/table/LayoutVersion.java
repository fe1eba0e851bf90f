package io.weft.postgres.table;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The version of a wide table's hidden columns and of what they mean. It stands anywhere in the
 * table's comment, which any role can read and only the owner can change.
 *
 * <p>A table that names none has version 1, in every release: users make tables by hand, and a
 * writer never alters one. A later layout must therefore insist on the comment.
 */
final class LayoutVersion {
  private static final String KEY = "weft.layout-version";
  private static final String VERSION = "1";
  private static final Pattern NAMED = Pattern.compile(Pattern.quote(KEY) + "\\s*=\\s*(\\w+)");

  /** What the comment of a new wide table says. */
  static final String CURRENT = KEY + "=" + VERSION;

  private LayoutVersion() {}

  /** Refuses a table of another layout, whether or not it is declared as a wide table. */
  static void check(StoredTable table) throws IOException {
    Matcher named = NAMED.matcher(table.comment());
    while (named.find()) {
      if (!named.group(1).equals(VERSION)) {
        throw new IOException(
            String.format(
                "Cannot use table %s: its layout has version %s, and this Weft knows only version"
                    + " %s. Upgrade Weft.",
                table.name(), named.group(1), VERSION));
      }
    }
  }
}
