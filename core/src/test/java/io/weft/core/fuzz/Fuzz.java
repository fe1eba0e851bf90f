package io.weft.core.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;

/**
 * Gives a parser damaged copies of good inputs. Each must end in a value or in an error that starts
 * with "Cannot", and take little memory. {@code -Dweft.fuzz=N} makes N times as many tries.
 */
public final class Fuzz {
  private static final int FACTOR = Integer.getInteger("weft.fuzz", 1);
  private static final long MOST_BYTES = 64 << 20;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final List<String> EDGES =
      List.of(
          "0",
          "-1",
          "2147483648",
          "9223372036854775807",
          "99999999999999999999",
          "e999999999",
          "\0",
          "\\",
          "%",
          "\n",
          " ",
          "\u007f\u00ff\u00ff\u00f0");

  private final Random random = new Random(1);
  private final List<String> samples;

  /** What is tested. */
  public interface Parser<T> {
    void parse(T input) throws Exception;
  }

  private Fuzz(List<String> samples) {
    this.samples = samples;
  }

  /** How many tries to make where a plain run makes this many. */
  public static int tries(int usual) {
    return usual * FACTOR;
  }

  /** Returns the share of tries that were refused. */
  public static double texts(int tries, List<String> samples, Parser<String> parser) {
    return new Fuzz(samples).run(tries(tries), parser);
  }

  /** Returns the share of tries that were refused. */
  public static double bytes(int tries, List<byte[]> samples, Parser<byte[]> parser) {
    return texts(
        tries,
        samples.stream().map(sample -> new String(sample, ISO_8859_1)).toList(),
        text -> parser.parse(text.getBytes(ISO_8859_1)));
  }

  private double run(int tries, Parser<String> parser) {
    int refused = 0;
    for (int i = 0; i < tries; i++) {
      String input = pick(samples);
      for (int faults = random.nextInt(4); faults > 0; faults--) {
        input = damage(input);
      }
      long before = THREADS.getCurrentThreadAllocatedBytes();
      refused += refuses(parser, input) ? 1 : 0;
      // A parser's first run loads its classes.
      if (i > 0 && THREADS.getCurrentThreadAllocatedBytes() - before > MOST_BYTES) {
        throw new AssertionError("Too much memory for: " + input);
      }
    }
    return (double) refused / tries;
  }

  private static boolean refuses(Parser<String> parser, String input) {
    try {
      parser.parse(input);
      return false;
    } catch (Exception | VirtualMachineError e) {
      if (e instanceof Exception
          && String.valueOf(e.getMessage()).startsWith("Cannot ")
          && !(e instanceof NullPointerException)) {
        return true;
      }
      throw new AssertionError("No clear error for: " + input, e);
    }
  }

  private String damage(String text) {
    int from = random.nextInt(text.length() + 1);
    String head = text.substring(0, from);
    String part = piece(text, from);
    String tail = text.substring(from + part.length());
    String other = pick(samples);
    String foreign = piece(other, random.nextInt(other.length() + 1));
    return switch (random.nextInt(7)) {
      case 0 -> head;
      case 1 -> head + tail;
      case 2 -> head + part.repeat(random.nextInt(100) == 0 ? 2000 : 2) + tail;
      case 3 -> head + foreign + part + tail;
      case 4 -> overwrite(text, from, foreign);
      case 5 -> overwrite(text, from, pick(EDGES));
      default -> overwrite(text, from, Character.toString(random.nextInt(256)));
    };
  }

  private String piece(String text, int from) {
    return text.substring(from, Math.min(text.length(), from + 1 + random.nextInt(4)));
  }

  private static String overwrite(String text, int at, String with) {
    return text.substring(0, at)
        + with
        + text.substring(Math.min(text.length(), at + with.length()));
  }

  private String pick(List<String> texts) {
    return texts.get(random.nextInt(texts.size()));
  }
}
