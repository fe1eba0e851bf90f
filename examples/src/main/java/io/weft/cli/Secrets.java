package io.weft.cli;

import static org.apache.flink.configuration.GlobalConfiguration.HIDDEN_CONTENT;
import static org.apache.flink.configuration.GlobalConfiguration.isSensitive;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hides passwords and keys in a text that quotes table options. */
final class Secrets {
  private static final Pattern OPTION =
      Pattern.compile("('([^'\\s]++)'\\s*+=\\s*+)'(?:[^']++|'')*+'");
  private static final Pattern URL_PARAMETER =
      Pattern.compile("([?&;]([\\w.-]++)=)(?:[^&;'\n]++|'')*+");
  private static final Pattern URL_PASSWORD = Pattern.compile("(://[^/:@'\\s]*+:)[^/'\\s]*@");

  private Secrets() {}

  static String hide(String text) {
    String options = hideValues(text, OPTION, Session.literal(HIDDEN_CONTENT));
    String parameters = hideValues(options, URL_PARAMETER, HIDDEN_CONTENT);
    return URL_PASSWORD.matcher(parameters).replaceAll("$1" + HIDDEN_CONTENT + "@");
  }

  /** In {@code pair}, the first group is all before the value, and the second is the key. */
  private static String hideValues(String text, Pattern pair, String hidden) {
    return pair.matcher(text)
        .replaceAll(found ->
            Matcher.quoteReplacement(
                isSensitive(found.group(2)) ? found.group(1) + hidden : found.group()));
  }
}
