package io.weft.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.broker.EmbeddedKafka;
import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Job;
import io.weft.cli.Patience;
import io.weft.cli.Script;
import io.weft.cli.Session;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/**
 * A Debezium topic and an upsert topic, merged in a wide table: {@code bin/weft example kafka}. The
 * SQL and the records are in {@code examples/kafka}.
 */
final class KafkaExample {
  private static final int PARTITIONS = 3;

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
      RecordsRead.watch(session);
      try (Job job = session.start(job())) {
        Patience patience = new Patience(List.of(job));
        for (String paragraph : records.split("\\R\\R", -1)) {
          send(paragraph, kafka, out);
          patience.until("the job has read the topics", () -> RecordsRead.count() >= kafka.sent());
          // The checkpoint under way may have begun before the last record was read.
          long covering = job.cost().checkpoints() + 2;
          patience.until("a checkpoint completes", () -> job.cost().checkpoints() >= covering);
        }
        // The table commits just after a checkpoint. Stopping the job waits for that.
        job.suspend(flink.directory().resolve("savepoints"));
      }
      Script.bundled("kafka/show.sql", Map.of()).run(session, out);
    }
  }

  static Script tables(Path warehouse, String brokers) throws IOException {
    return Script.bundled("kafka/tables.sql", Map.of("warehouse", warehouse, "brokers", brokers));
  }

  static String job() throws IOException {
    return Script.bundled("kafka/job.sql", Map.of()).statements().getFirst();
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
}
