package io.weft.cli;

import java.util.concurrent.Callable;

/** A picocli command of {@code bin/weft}, found as a service. It returns the exit code. */
public interface Subcommand extends Callable<Integer> {}
