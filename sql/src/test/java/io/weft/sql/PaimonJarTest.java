package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PaimonJarTest {

  @TempDir Path jar;

  @Test
  void paimonTellsItsVersion() {
    assertThat(getClass().getClassLoader().getResource(PaimonJar.BUILD)).isNotNull();
  }

  @Test
  void refusesAMissingPaimonOrHadoopAndAnotherRelease() throws IOException {
    try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      assertThatThrownBy(() -> PaimonJar.check(loader))
          .hasMessageContaining("Put paimon-flink-2.2");
      add(PaimonJar.CATALOG, "");
      assertThatThrownBy(() -> PaimonJar.check(loader)).hasMessageContaining("hadoop-client-api");
      add(PaimonJar.HADOOP, "");
      PaimonJar.check(loader);
      add(PaimonJar.BUILD, "version=1.3.1");
      assertThatThrownBy(() -> PaimonJar.check(loader))
          .hasMessageStartingWith("Cannot run on Paimon 1.3.1");
    }
  }

  private void add(String name, String content) throws IOException {
    Files.createDirectories(jar.resolve(name).getParent());
    Files.writeString(jar.resolve(name), content);
  }
}
