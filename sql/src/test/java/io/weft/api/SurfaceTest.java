package io.weft.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The package's public surface is the one that its page lists. */
class SurfaceTest {
  private static final List<Class<?>> TYPES =
      new ClassFileImporter()
              .withImportOption(new ImportOption.DoNotIncludeTests())
              .importPackages("io.weft.api")
              .stream()
              .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
              .<Class<?>>map(JavaClass::reflect)
              .toList();

  @Test
  void thePageListsEveryTypeAndMethodAndNoOther() throws IOException {
    String page = Files.readString(Path.of("../docs/java-api.md"));
    Map<String, Set<String>> listed = new TreeMap<>();
    for (String row :
        page.split("## Index", -1)[1]
            .split("\n## ", -1)[0]
            .lines()
            .filter(line -> line.startsWith("| `"))
            .toList()) {
      List<String> names =
          Pattern.compile("(?<=`)[\\w.]+(?=`)")
              .matcher(row)
              .results()
              .map(MatchResult::group)
              .toList();
      listed.put(names.getFirst(), new TreeSet<>(names.subList(1, names.size())));
    }
    Map<String, Set<String>> actual = new TreeMap<>();
    for (Class<?> type : TYPES) {
      actual.put(
          type.getCanonicalName().substring("io.weft.api.".length()),
          methodsOf(type)
              .map(Method::getName)
              .filter(name -> !Set.of("equals", "hashCode", "toString").contains(name))
              .collect(Collectors.toCollection(TreeSet::new)));
      assertThat(type.getFields()).isEmpty();
      assertThat(type.isRecord() || type.getConstructors().length == 0)
          .as("%s hides its constructors", type)
          .isTrue();
    }
    assertThat(actual).isNotEmpty().isEqualTo(listed);
  }

  @Test
  void noSignatureNamesAnInternalType() {
    List<String> open = TYPES.stream().map(Class::getName).toList();
    Pattern ours = Pattern.compile("io\\.weft\\.[\\w.$]+");
    for (Class<?> type : TYPES) {
      Stream<String> signatures =
          Stream.concat(
              methodsOf(type)
                  .map(method ->
                      method.toGenericString().replace("." + method.getName() + "(", "(")),
              Stream.of(
                  type.getGenericSuperclass().getTypeName(),
                  Arrays.toString(type.getGenericInterfaces())));
      assertThat(signatures.flatMap(text -> ours.matcher(text).results()).map(MatchResult::group))
          .as("%s", type)
          .isSubsetOf(open);
    }
  }

  @Test
  void eachHasJavadoc() throws IOException {
    for (Class<?> type : TYPES) {
      List<String> lines =
          Files.readAllLines(
              Path.of("src/main/java", type.getNestHost().getName().replace('.', '/') + ".java"));
      for (int at = 0; at < lines.size(); at++) {
        // Members of private classes are indented further.
        if (lines.get(at).matches("( {2})?public .*")) {
          assertThat(
                  lines.subList(0, at).reversed().stream()
                      .filter(line -> !line.strip().startsWith("@"))
                      .findFirst()
                      .orElseThrow())
              .as("the line above %s", lines.get(at))
              .endsWith("*/");
        }
      }
    }
  }

  private static Stream<Method> methodsOf(Class<?> type) {
    return Arrays.stream(type.getMethods())
        .filter(method -> method.getDeclaringClass().getName().startsWith("io.weft."));
  }
}
