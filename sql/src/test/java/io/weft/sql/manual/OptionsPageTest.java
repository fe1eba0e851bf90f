package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.weft.sql.manual.OptionTable.Entry;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.junit.jupiter.api.Test;

/**
 * Holds the page of options to their definitions. With {@code -Dweft.docs=write} it rewrites the
 * page's tables first.
 *
 * <p>A comment in the page names where a table's options come from: a list such as {@code
 * PostgresOptions.LOG}, or a class, which stands for its options that are in no such list.
 */
class OptionsPageTest {
  private static final String PAGE = "docs/options.md";
  private static final Pattern TABLE =
      Pattern.compile("(<!-- generated from (.*) -->\n)(\n(\\|.*\n)+)?");

  /** Every place in Weft that defines an option. */
  private static final List<JavaMethodCall> DEFINITIONS =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("io.weft").stream()
              .flatMap(type -> type.getMethodCallsFromSelf().stream())
              .filter(call -> call.getTargetOwner().isEquivalentTo(ConfigOptions.class))
              .toList();

  private static final List<Class<?>> OWNERS =
      DEFINITIONS.stream()
          .map(JavaMethodCall::getOriginOwner)
          .distinct()
          .<Class<?>>map(JavaClass::reflect)
          .toList();

  @Test
  void thePageIsWhatTheDefinitionsSay() throws IOException {
    String generated = generate(Page.read(PAGE).text());
    if ("write".equals(System.getProperty("weft.docs"))) {
      Files.writeString(Page.ROOT.resolve(PAGE), generated);
    }

    assertThat(Page.read(PAGE).text())
        .as("To rewrite the page, run this test with -Dweft.docs=write")
        .isEqualTo(generated);
  }

  @Test
  void everyOptionIsDescribedAndInOneTable() {
    List<Entry> declared = OWNERS.stream().flatMap(OptionsPageTest::declaredIn).toList();
    // Flink's planner hands values on under such keys, which no user sets.
    List<Entry> all = declared.stream().filter(e -> !e.option().key().startsWith("__")).toList();
    String page = Page.read(PAGE).text();

    assertThat(declared).as("options that are constants").hasSameSizeAs(DEFINITIONS);
    assertThat(all).map(Entry::option).noneMatch(option -> OptionTable.meaning(option).isBlank());
    assertThat(sources(page).flatMap(source -> entries(source, page)))
        .containsExactlyInAnyOrderElementsOf(all);
  }

  private static String generate(String page) {
    return TABLE
        .matcher(page)
        .replaceAll(table -> {
          List<Entry> entries =
              sources(table.group(1)).flatMap(source -> entries(source, page)).toList();
          return Matcher.quoteReplacement(table.group(1) + "\n" + OptionTable.of(entries));
        });
  }

  private static Stream<String> sources(String text) {
    return TABLE
        .matcher(text)
        .results()
        .flatMap(table -> Stream.of(table.group(2).split(", ", -1)));
  }

  private static Stream<Entry> entries(String source, String page) {
    String[] names = source.split("\\.", 2);
    Class<?> owner =
        OWNERS.stream()
            .filter(type -> type.getSimpleName().equals(names[0]))
            .findAny()
            .orElseThrow(() -> new AssertionError(names[0] + " defines no option."));
    if (names.length == 2) {
      List<?> listed =
          (List<?>)
              valueOf(
                  Stream.of(owner.getDeclaredFields())
                      .filter(field -> field.getName().equals(names[1]))
                      .findAny()
                      .orElseThrow());
      return declaredIn(owner).filter(entry -> listed.contains(entry.option()));
    }
    List<Entry> inLists =
        sources(page)
            .filter(other -> other.startsWith(source + "."))
            .flatMap(list -> entries(list, page))
            .toList();
    return declaredIn(owner).filter(entry -> !inLists.contains(entry));
  }

  private static Stream<Entry> declaredIn(Class<?> owner) {
    return Stream.of(owner.getDeclaredFields())
        .filter(field -> field.getType() == ConfigOption.class)
        .map(field ->
            new Entry(
                (ConfigOption<?>) valueOf(field),
                (Class<?>)
                    ((ParameterizedType) field.getGenericType()).getActualTypeArguments()[0]));
  }

  private static Object valueOf(Field constant) {
    try {
      constant.setAccessible(true);
      return constant.get(null);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
