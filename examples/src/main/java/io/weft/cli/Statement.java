package io.weft.cli;

/** One statement of a script, without its semicolon, and where in the file it starts. */
record Statement(String text, int line, int column) {
  /** The text at its place in the file, so that positions in Flink's messages are the file's. */
  String positioned() {
    return "\n".repeat(line - 1) + " ".repeat(column - 1) + text;
  }

  /** The text for a message, with the values of passwords and keys hidden. */
  String redacted() {
    return Secrets.hide(text);
  }
}
