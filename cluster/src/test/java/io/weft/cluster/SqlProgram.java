package io.weft.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** A user's program, which runs its arguments as SQL. It is public for Flink's client. */
public final class SqlProgram {
  /** Marks a statement whose job ends, and must do so before the next statement. */
  static final String AWAIT = "/* await */ ";

  static final Map<String, String> SETTINGS =
      Map.of(
          "execution.checkpointing.interval",
          "500 ms",
          "restart-strategy.type",
          "none",
          "parallelism.default",
          "2");

  private SqlProgram() {}

  public static void main(String[] statements) throws Exception {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    SETTINGS.forEach(tables.getConfig()::set);
    for (String statement : statements) {
      TableResult result = tables.executeSql(statement);
      if (statement.startsWith(AWAIT)) {
        result.await();
      }
    }
  }

  /** Writes the program's jar. */
  static Path jar(Path file, boolean withWeft) throws IOException {
    if (withWeft) {
      Files.copy(Lib.WEFT_JAR, file);
    }
    String name = SqlProgram.class.getName().replace('.', '/') + ".class";
    try (FileSystem jar = FileSystems.newFileSystem(file, Map.of("create", "true"));
        InputStream code = SqlProgram.class.getResourceAsStream("/" + name)) {
      Files.createDirectories(jar.getPath(name).getParent());
      Files.copy(code, jar.getPath(name));
    }
    return file;
  }
}
