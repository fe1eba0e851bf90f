package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ProcessTreeTest {
  @Test
  void countsAChildThatHasExited() throws IOException {
    // The child spins until the system ends it, at one second of CPU.
    String script = "(ulimit -c 0; ulimit -t 1; while :; do :; done); echo done; read line";
    Process shell = new ProcessBuilder("sh", "-c", script).start();
    try (BufferedReader out = shell.inputReader()) {
      assertThat(out.readLine()).isEqualTo("done");

      assertThat(new ProcessTree(shell.pid()).cpuSeconds()).isGreaterThan(0.5);
    } finally {
      shell.destroy();
    }
  }
}
