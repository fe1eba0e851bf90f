package io.weft.cli;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.GlobalConfiguration;

/** One statement of a script, without its semicolon, and where in the file it starts. */
record Statement(String text, int line, int column) {
  private static final Pattern OPTION =
      Pattern.compile("('([^'\\s]++)'\\s*+=\\s*+)'(?:[^']++|'')*+'");

  /** The text at its place in the file, so that positions in Flink's messages are the file's. */
  String positioned() {
    return "\n".repeat(line - 1) + " ".repeat(column - 1) + text;
  }

  /** The text for a message, with the values of passwords and keys hidden. */
  String redacted() {
    return OPTION
        .matcher(text)
        .replaceAll(
            option ->
                Matcher.quoteReplacement(
                    GlobalConfiguration.isSensitive(option.group(2))
                        ? option.group(1) + Session.literal(GlobalConfiguration.HIDDEN_CONTENT)
                        : option.group()));
  }
}
