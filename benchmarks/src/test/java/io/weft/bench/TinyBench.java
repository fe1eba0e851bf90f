package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** Runs contenders once at a tiny size. The command itself checks each plan and answer. */
final class TinyBench {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  String out() {
    return out.toString();
  }

  String err() {
    return err.toString();
  }

  void assertRuns(String arguments) {
    assertRuns(arguments, 1000);
  }

  void assertRuns(String arguments, int rows) {
    assertThat(run(arguments + " --warmups 0 --runs 1 --rows " + rows)).as("%s", err).isZero();
  }

  int run(String arguments) {
    return Weft.commandLine(List.of(new BenchCommand()))
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(("bench " + arguments).split(" "));
  }
}
