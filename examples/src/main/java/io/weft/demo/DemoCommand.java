package io.weft.demo;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Subcommand;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code bin/weft demo}. It fails on any difference from the batch join. */
@Command(
    name = "demo",
    description = "Merge two change streams, look up a third, sum the changelog, and check it all.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public class DemoCommand implements Subcommand {
  private static final double SMALLEST = 0.001;
  private static final double LARGEST = 1000;

  @Spec CommandSpec spec;

  @Option(names = "--scale", description = "TPC-H scale factor: 1 is 1.5 million orders.")
  double scale = 0.3;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!(scale >= SMALLEST && scale <= LARGEST)) {
      throw new IllegalArgumentException(
          "Cannot use --scale %s. Give a value from %s to %.0f."
              .formatted(scale, SMALLEST, LARGEST));
    }
    try (EmbeddedFlink flink = new EmbeddedFlink();
        Demo demo = new Demo(flink, new Shop(scale), spec.commandLine().getOut())) {
      demo.stream();
      return check(demo);
    }
  }

  int check(Demo demo) throws IOException {
    return demo.check() ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
