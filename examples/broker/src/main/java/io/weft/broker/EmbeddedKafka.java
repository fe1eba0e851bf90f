package io.weft.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Apache Kafka in a child process, listening on loopback only, with its files in a temporary
 * directory. It needs a class path of its own, as Flink's planner has another version of Scala.
 */
public final class EmbeddedKafka implements AutoCloseable {
  private final Process process;
  private final Writer requests;
  private final BufferedReader answers;
  private final String address;
  private long sent;

  /** Returns once the broker takes clients. */
  public EmbeddedKafka() throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // Kafka unmaps its files with Unsafe, of which Java would warn the user.
                "--sun-misc-unsafe-memory-access=allow",
                // The JVM's own warnings go to standard output unless told otherwise.
                "-Xlog:disable",
                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                "-Dweft.log=" + System.getProperty("weft.log", "OFF"),
                "-Dlog4j2.configurationFile=io/weft/broker/log4j2.properties",
                "-cp",
                classPath(),
                "io.weft.broker.Broker")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    requests = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
    address = answer();
  }

  private static String classPath() throws IOException {
    try (InputStream libraries = EmbeddedKafka.class.getResourceAsStream("libraries.classpath")) {
      return Path.of(
              EmbeddedKafka.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          + File.pathSeparator
          + new String(
              Objects.requireNonNull(libraries, "Cannot find Kafka's jars. Build with Maven.")
                  .readAllBytes(),
              UTF_8);
    } catch (URISyntaxException e) {
      throw new IOException("Cannot find the broker's classes.", e);
    }
  }

  /** The value for {@code bootstrap.servers}. */
  public String address() {
    return address;
  }

  public void create(String topic, int partitions) throws IOException {
    ask("create", topic, String.valueOf(partitions));
  }

  /**
   * Sends a record to its key's partition. Key and value are one line each, the key has no tab, and
   * an empty value is a tombstone.
   */
  public void send(String topic, String key, String value) throws IOException {
    ask("send", topic, key, value);
    sent++;
  }

  /** How many records have been sent, to all topics. */
  public long sent() {
    return sent;
  }

  private void ask(String... request) throws IOException {
    requests.write(String.join("\t", request) + "\n");
    requests.flush();
    answer();
  }

  private String answer() throws IOException {
    String line = answers.readLine();
    if (line == null) {
      throw new IOException(
          "Cannot reach the Kafka broker: it has stopped. For its log, set"
              + " WEFT_JAVA_OPTS=-Dweft.log=INFO.");
    }
    return line;
  }

  /** Waits until the broker has shut down and deleted its files. */
  @Override
  public void close() throws IOException {
    requests.close();
    int exitCode = process.onExit().join().exitValue();
    answers.close();
    if (exitCode != 0) {
      throw new IOException("The Kafka broker ended with exit code " + exitCode + ".");
    }
  }
}
