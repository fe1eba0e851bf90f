package io.weft.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.common.utils.Utils;

/**
 * The process behind {@link EmbeddedKafka}. It prints its address, then answers each line of its
 * input with one line. It stops when that input ends, so it never outlives its parent.
 */
final class Broker implements AutoCloseable {
  private final Admin admin;
  private final Producer<String, String> producer;
  private final Map<TopicPartition, Long> ends = new HashMap<>();

  private Broker(String address) {
    Map<String, Object> settings = Map.of("bootstrap.servers", address, "linger.ms", "0");
    admin = Admin.create(settings);
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  public static void main(String[] args) throws Exception {
    Path directory = Files.createTempDirectory("weft-kafka-");
    // Ctrl-C in a terminal reaches this process too, and then the hook alone cleans up.
    Exit.addShutdownHook("Weft", () -> Utils.closeQuietly(() -> Utils.delete(directory.toFile()), "files"));
    // Kafka's threads would keep the process alive after a failure.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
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
        System.out.println(broker.answer(line.split("\t", 4)));
      }
    }
  }

  private boolean answer(String[] request) throws ExecutionException, InterruptedException {
    switch (request[0]) {
      case "create" -> create(request[1], Integer.parseInt(request[2]));
      case "send" -> send(request[1], request[2], request[3]);
      case "consumed" -> {
        return isConsumedBy(request[1]);
      }
      default -> throw new IllegalArgumentException("Cannot answer " + request[0] + ".");
    }
    return true;
  }

  private void create(String topic, int partitions)
      throws ExecutionException, InterruptedException {
    admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
  }

  private void send(String topic, String key, String value)
      throws ExecutionException, InterruptedException {
    var sent = producer.send(new ProducerRecord<>(topic, key, value.isEmpty() ? null : value)).get();
    ends.put(new TopicPartition(topic, sent.partition()), sent.offset() + 1);
  }

  private boolean isConsumedBy(String group) throws ExecutionException, InterruptedException {
    var committed = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    return ends.entrySet().stream()
        .allMatch(
            end -> {
              var position = committed.get(end.getKey());
              return position != null && position.offset() >= end.getValue();
            });
  }

  @Override
  public void close() {
    producer.close();
    admin.close();
  }
}
