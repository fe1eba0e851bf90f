package io.weft.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.Exit;

/**
 * The process behind {@link EmbeddedKafka}. It prints its address, then answers each line of its
 * input with one line. It stops when that input ends, so it never outlives its parent.
 */
final class Broker implements AutoCloseable {
  private final Admin admin;
  private final Producer<String, String> producer;

  private Broker(String address) {
    Map<String, Object> settings = Map.of("bootstrap.servers", address, "linger.ms", "0");
    admin = Admin.create(settings);
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  public static void main(String[] args) throws Exception {
    Path directory = Files.createTempDirectory("weft-kafka-");
    // Ctrl-C in a terminal reaches this process too, and then the hook alone cleans up.
    Exit.addShutdownHook(
        "Weft", () -> Utils.closeQuietly(() -> Utils.delete(directory.toFile()), "files"));
    // Kafka's threads would keep the process alive after a failure.
    Thread.currentThread()
        .setUncaughtExceptionHandler((_, failure) -> {
          System.err.println("The Kafka broker failed: " + failure);
          System.exit(1);
        });
    serve(directory);
    System.exit(0);
  }

  private static void serve(Path directory) throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Node node = new Node(directory);
        Broker broker = new Broker(node.address())) {
      System.out.println(node.address());
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        broker.carryOut(line.split("\t", 4));
        System.out.println("done");
      }
    }
  }

  private void carryOut(String[] request) throws ExecutionException, InterruptedException {
    String topic = request[1];
    switch (request[0]) {
      case "create" -> {
        NewTopic created = new NewTopic(topic, Integer.parseInt(request[2]), (short) 1);
        admin.createTopics(List.of(created)).all().get();
        // The controller has answered. This waits until the broker knows the topic too.
        producer.partitionsFor(topic);
      }
      case "send" ->
          producer
              .send(
                  new ProducerRecord<>(topic, request[2], request[3].isEmpty() ? null : request[3]))
              .get();
      default -> throw new IllegalArgumentException("Cannot " + request[0] + " " + topic + ".");
    }
  }

  @Override
  public void close() {
    producer.close();
    admin.close();
  }
}
