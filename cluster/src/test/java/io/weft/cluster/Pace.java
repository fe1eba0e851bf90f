package io.weft.cluster;

/** How impatient a {@link Rig}'s parts are. */
enum Pace {
  /** Notices a fault soon, so that one costs seconds. */
  BRISK("500 ms", "400 ms", 4, "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"),
  /** With the whole heap resident from the start, what a process gains later is native. */
  STEADY("2 s", "1 s", 120, "-XX:+AlwaysPreTouch");

  /** Between checkpoints. */
  final String beat;

  /** Between looks at a table. */
  final String poll;

  /** After which PostgreSQL and its clients give each other up. */
  final int timeoutSeconds;

  final String jvmOption;

  Pace(String beat, String poll, int timeoutSeconds, String jvmOption) {
    this.beat = beat;
    this.poll = poll;
    this.timeoutSeconds = timeoutSeconds;
    this.jvmOption = jvmOption;
  }
}
