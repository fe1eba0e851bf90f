package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What holds for every page. */
class PagesTest {
  /** A block in another language could be SQL or Java that escapes its test. */
  private static final List<String> LANGUAGES =
      List.of("sql", "java", "", "sh", "xml", "yaml", "mermaid");

  @Test
  void everyPageWithSnippetsHasOneTestThatRunsThem() throws IOException {
    List<String> run =
        new ClassFileImporter()
            .importPackagesOf(Runs.class).stream()
                .flatMap(test -> test.getMethods().stream())
                .flatMap(method -> method.tryGetAnnotationOfType(Runs.class).stream())
                .map(Runs::value)
                .toList();

    assertThat(Page.all())
        .filteredOn(page -> !page.snippets().isEmpty())
        .map(Page::name)
        .containsExactlyInAnyOrderElementsOf(run);
  }

  @Test
  void noSnippetGoesByAnotherName() throws IOException {
    for (Page page : Page.all()) {
      assertThat(page.blocks()).as(page.name()).map(Page.Block::language).isSubsetOf(LANGUAGES);
      assertThat(page.blocks())
          .filteredOn(block -> !block.isSnippet())
          .as("SQL in %s that is not marked so", page.name())
          .noneMatch(
              block -> block.code().matches("(?s)\\s*(SELECT|INSERT|CREATE|ALTER|CALL|SET) .*"));
    }
  }

  @Test
  void everyRelativeLinkResolves() throws IOException {
    assertThat(Page.all())
        .flatMap(page ->
            page.links().stream()
                .filter(link -> !link.startsWith("https://") && !resolves(page, link))
                .map(link -> page.name() + ": " + link)
                .toList())
        .isEmpty();
  }

  private static boolean resolves(Page page, String link) {
    String[] parts = link.split("#", 2);
    Path from = Path.of(page.name());
    Path target = parts[0].isEmpty() ? from : from.resolveSibling(parts[0]);
    return Files.exists(Page.ROOT.resolve(target))
        && (parts.length == 1 || Page.read(target.toString()).anchors().contains(parts[1]));
  }

  @Test
  void theReadmeLinksToEveryPage() throws IOException {
    List<String> links = Page.read("README.md").links();

    assertThat(Page.all())
        .map(Page::name)
        .filteredOn(name -> !links.contains(name))
        .containsExactly("README.md");
  }

  @Test
  void theReadmeNamesTheJarThatIsBuilt() throws IOException {
    String pom = Files.readString(Path.of("pom.xml"));
    String artifact = first("(?s)</parent>.*?<artifactId>(.*?)<", pom);
    String version = first("<version>(.*?)<", pom);

    assertThat(Page.read("README.md").text())
        .contains("sql/target/%s-%s.jar".formatted(artifact, version))
        .containsIgnoringWhitespaces(
            "<groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>"
                .formatted(first("<groupId>(.*?)<", pom), artifact, version));
  }

  private static String first(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow().group(1);
  }
}
