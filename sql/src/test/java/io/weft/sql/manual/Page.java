package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Markdown file of the manual.
 *
 * @param name its path from the project's root
 */
record Page(String name, String text) {
  /** Tests run in their module's directory. */
  static final Path ROOT = Path.of("..");

  private static final Pattern FENCE =
      Pattern.compile("(?ms)^ *(```+|~~~+)([^\n]*)\n(.*?)^ *\\1 *$");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
  private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");

  /** A fenced block. */
  record Block(String language, String code) {
    /** Whether a test must run it. */
    boolean isSnippet() {
      return language.equals("sql") || language.equals("java");
    }
  }

  static Page read(String name) {
    try {
      return new Page(name, Files.readString(ROOT.resolve(name)).replace("\r\n", "\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Page> all() throws IOException {
    try (Stream<Path> top = Files.list(ROOT);
        Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
      return Stream.concat(top, docs)
          .map(file -> ROOT.relativize(file).toString().replace('\\', '/'))
          .filter(name -> name.endsWith(".md"))
          .sorted()
          .map(Page::read)
          .toList();
    }
  }

  List<Block> blocks() {
    return FENCE
        .matcher(text)
        .results()
        .map(m -> new Block(m.group(2).strip(), m.group(3)))
        .toList();
  }

  List<Block> snippets() {
    return blocks().stream().filter(Block::isSnippet).toList();
  }

  /** The one snippet that begins with {@code fragment}, or else the one that holds it. */
  Block snippet(String fragment) {
    List<Block> found =
        snippets().stream().filter(b -> b.code().strip().startsWith(fragment)).toList();
    if (found.isEmpty()) {
      found = snippets().stream().filter(b -> b.code().contains(fragment)).toList();
    }
    assertThat(found).as("snippets of %s with %s", name, fragment).hasSize(1);
    return found.getFirst();
  }

  /** The text under a heading, up to the next one. */
  String section(String heading) {
    return Stream.of(prose().split("(?m)^#+ ", -1))
        .filter(section -> section.startsWith(heading + "\n"))
        .findAny()
        .orElseThrow(() -> new AssertionError(name + " has no heading " + heading));
  }

  /** The headings' anchors, as GitHub makes them. */
  List<String> anchors() {
    return HEADING
        .matcher(prose())
        .results()
        .map(m ->
            m.group(1).toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** The targets of all links and images. */
  List<String> links() {
    return LINK.matcher(prose()).results().map(m -> m.group(1)).toList();
  }

  private String prose() {
    return FENCE.matcher(text).replaceAll("");
  }
}
