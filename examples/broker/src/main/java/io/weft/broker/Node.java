package io.weft.broker;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.slf4j.LoggerFactory;

/**
 * A Kafka cluster of one node, which is both its KRaft controller and its broker.
 *
 * <p>A controller must know its own port before it starts. {@link KafkaRaftServer} cannot take a
 * bound socket, and a port that was merely free a moment ago may be gone, so this puts the same
 * parts together itself.
 */
@SuppressWarnings("AddressSelection") // The host is an address, and no name.
final class Node implements AutoCloseable {
  private static final int ID = 1;
  private static final String HOST = "127.0.0.1";
  private static final String CLIENTS = "PLAINTEXT";
  private static final String CONTROLLER = "CONTROLLER";

  private final Map<String, ServerSocketChannel> sockets =
      Map.of(CLIENTS, listen(), CONTROLLER, listen());
  private final ControllerServer controller;
  private final BrokerServer broker;

  Node(Path directory) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(ID)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName(CONTROLLER)
        .addDirectory(directory.toString())
        .setMetadataLogDirectory(directory.toString())
        .run();
    KafkaConfig config = new KafkaConfig(settings(directory), false);
    var formatted =
        KafkaRaftServer.initializeLogDirs(config, LoggerFactory.getLogger(Node.class), "");
    SharedServer shared =
        new SharedServer(
            config,
            formatted._1(),
            Time.SYSTEM,
            new Metrics(),
            CompletableFuture.completedFuture(Map.of(ID, socketAddress(CONTROLLER))),
            List.of(),
            new StandardFaultHandlerFactory(),
            (listener, _, _, _) -> socket(listener));
    controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), formatted._2());
    broker = new BrokerServer(shared);
    controller.startup();
    broker.startup();
  }

  private static ServerSocketChannel listen() throws IOException {
    ServerSocketChannel socket = ServerSocketChannel.open().bind(new InetSocketAddress(HOST, 0));
    socket.configureBlocking(false);
    return socket;
  }

  private Map<String, String> settings(Path directory) {
    return Map.ofEntries(
        Map.entry("process.roles", "broker,controller"),
        Map.entry("node.id", String.valueOf(ID)),
        Map.entry("log.dirs", directory.toString()),
        Map.entry(
            "listeners",
            CLIENTS + "://" + address(CLIENTS) + "," + CONTROLLER + "://" + address(CONTROLLER)),
        Map.entry("controller.listener.names", CONTROLLER),
        Map.entry("controller.quorum.voters", ID + "@" + address(CONTROLLER)),
        Map.entry("offsets.topic.num.partitions", "1"),
        Map.entry("offsets.topic.replication.factor", "1"),
        // The cleaner's default takes 128 MB of the heap at once.
        Map.entry("log.cleaner.dedupe.buffer.size", String.valueOf(2 << 20)),
        // There is no other broker to hand partitions to.
        Map.entry("controlled.shutdown.enable", "false"));
  }

  private ServerSocketChannel socket(String listener) {
    return Objects.requireNonNull(sockets.get(listener), listener);
  }

  private InetSocketAddress socketAddress(String listener) {
    return new InetSocketAddress(HOST, socket(listener).socket().getLocalPort());
  }

  private String address(String listener) {
    return HOST + ":" + socketAddress(listener).getPort();
  }

  /** The value for {@code bootstrap.servers}. */
  String address() {
    return address(CLIENTS);
  }

  @Override
  public void close() {
    broker.shutdown();
    controller.shutdown();
  }
}
