package io.weft.sql.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles a user's code against the tests' class path. */
final class Javac {
  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();

  private Javac() {}

  /** Writes the classes of the source file {@code name} to {@code directory}. */
  static void compile(Path directory, String name, String source, String... options)
      throws IOException {
    Path file = Files.writeString(directory.resolve(name + ".java"), source);
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", directory.toString()));
    arguments.addAll(List.of(options));
    StringWriter errors = new StringWriter();
    try (StandardJavaFileManager files = COMPILER.getStandardFileManager(null, null, UTF_8)) {
      boolean compiled =
          COMPILER
              .getTask(errors, files, null, arguments, null, files.getJavaFileObjects(file))
              .call();
      assertThat(compiled).as("%s", errors).isTrue();
    }
  }
}
