package io.weft.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.broker.EmbeddedKafka;
import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Job;
import io.weft.cli.Script;
import io.weft.cli.Session;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/**
 * A Debezium topic and an upsert topic, merged in a wide table: {@code bin/weft example kafka}. The
 * SQL and the records are in {@code examples/kafka}.
 */
final class KafkaExample {
  private static final int PARTITIONS = 3;
  private static final String GROUP = "order-wide";
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration POLL = Duration.ofMillis(100);

  private KafkaExample() {}

  static void run(EmbeddedFlink flink, Path warehouse, PrintWriter out)
      throws IOException, InterruptedException {
    try (EmbeddedKafka kafka = new EmbeddedKafka();
        Session session = new Session(flink)) {
      kafka.create("orders", PARTITIONS);
      kafka.create("subsidies", PARTITIONS);
      tables(warehouse, kafka.address()).run(session, out);
      String records =
          IOUtils.resourceToString(
              "io/weft/kafka/records.txt", UTF_8, KafkaExample.class.getClassLoader());
      try (Job job = session.start(job())) {
        for (String paragraph : records.split("\\R\\R", -1)) {
          send(paragraph, kafka, out);
          awaitCheckpoint(kafka, job);
        }
        // The offsets can reach Kafka just before the rows reach the table. This waits for both.
        job.suspend(flink.directory().resolve("savepoints"));
      }
      Script.bundled("kafka/show.sql", Map.of()).run(session, out);
    }
  }

  static Script tables(Path warehouse, String brokers) throws IOException {
    return Script.bundled("kafka/tables.sql", Map.of("warehouse", warehouse, "brokers", brokers));
  }

  static String job() throws IOException {
    return Script.bundled("kafka/job.sql", Map.of()).statements().get(0);
  }

  private static void send(String paragraph, EmbeddedKafka kafka, PrintWriter out)
      throws IOException {
    for (String line : paragraph.lines().toList()) {
      if (line.startsWith("# ")) {
        out.println(line.substring(2));
      } else if (!line.startsWith("#")) {
        String[] record = line.split(" ", 3);
        kafka.send(record[0], record[1], record.length > 2 ? record[2] : "");
      }
    }
    out.println();
    out.flush();
  }

  /** Flink commits its offsets to Kafka when a checkpoint has completed. */
  private static void awaitCheckpoint(EmbeddedKafka kafka, Job job)
      throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!kafka.isConsumedBy(GROUP)) {
      if (job.hasEnded()) {
        job.await();
      }
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("The job has still not read the topics to their end.");
      }
      Thread.sleep(POLL.toMillis());
    }
  }
}
