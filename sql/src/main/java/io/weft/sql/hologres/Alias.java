package io.weft.sql.hologres;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of one option of the Hologres connectors.
 *
 * @param names in which case does not matter
 * @param target the option that it sets, or null if it sets none
 * @param meaning from its value to the target's values that agree with it, the closest first
 */
record Alias(List<String> names, @Nullable String target, Function<String, List<String>> meaning) {

  /** A value that Weft cannot honour. The message is the reason and the remedy. */
  static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unfit(String message) {
      super(message);
    }
  }

  /** The spellings of an option whose fate is still to be said. */
  record Names(List<String> names) {

    Alias to(String target) {
      return new Alias(names, target, List::of);
    }

    Alias to(String target, UnaryOperator<String> conversion) {
      return new Alias(names, target, value -> List.of(conversion.apply(value)));
    }

    /**
     * Sets {@code target} by a table of values, in which case, underscores and hyphens do not
     * matter.
     */
    Alias to(String target, Choice... choices) {
      return new Alias(names, target, value -> choose(value, List.of(choices)));
    }

    /** The option only tunes, so it is accepted and has no effect. */
    Alias accepted() {
      return new Alias(names, null, value -> List.of());
    }

    /** Weft always behaves as {@code honoured} asks. Every other value is refused. */
    Alias only(String honoured, String remedy) {
      return new Alias(
          names,
          null,
          value -> {
            if (!plain(value).equals(plain(honoured))) {
              throw new Unfit(remedy);
            }
            return List.of();
          });
    }

    Alias refused(String remedy) {
      return new Alias(
          names,
          null,
          value -> {
            throw new Unfit(remedy);
          });
    }
  }

  /** One value of an option, and the target's values that agree with it. */
  record Choice(String value, List<String> means) {}

  boolean isNamed(String key) {
    return names.stream().anyMatch(key::equalsIgnoreCase);
  }

  static Names option(String... names) {
    return new Names(List.of(names));
  }

  static Choice value(String value, String... means) {
    return new Choice(value, List.of(means));
  }

  private static List<String> choose(String value, List<Choice> choices) {
    return choices.stream()
        .filter(choice -> plain(choice.value()).equals(plain(value)))
        .findFirst()
        .orElseThrow(() ->
            new Unfit(
                "the value is not one of " + choices.stream().map(Choice::value).toList() + "."))
        .means();
  }

  static long number(String value) {
    try {
      return Long.parseLong(value.strip());
    } catch (NumberFormatException e) {
      throw new Unfit("the value is no whole number.");
    }
  }

  private static String plain(String value) {
    return value.strip().replaceAll("[_-]", "").toLowerCase(Locale.ROOT);
  }
}
