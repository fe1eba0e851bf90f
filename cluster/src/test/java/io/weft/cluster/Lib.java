package io.weft.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What a cluster has in its {@code lib/} directory, beside Flink. */
enum Lib {
  WEFT_AND_PAIMON(true, true),
  PAIMON(false, true),
  WEFT(true, false);

  static final Path WEFT_JAR = Path.of(System.getProperty("weft.jar"));

  private final boolean weft;
  private final boolean paimon;

  Lib(boolean weft, boolean paimon) {
    this.weft = weft;
    this.paimon = paimon;
  }

  boolean hasWeft() {
    return weft;
  }

  String classPath() throws IOException {
    List<String> jars = new ArrayList<>();
    Files.readString(Path.of(System.getProperty("weft.lib")))
        .transform(Pattern.compile(File.pathSeparator)::splitAsStream)
        .filter(
            jar -> paimon || !Path.of(jar).getFileName().toString().matches("(paimon|hadoop)-.*"))
        .forEach(jars::add);
    if (weft) {
      jars.add(WEFT_JAR.toString());
    }
    return String.join(File.pathSeparator, jars);
  }
}
