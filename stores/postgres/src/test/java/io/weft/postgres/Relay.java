package io.weft.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.store.Workers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.apache.flink.util.IOUtils;

/** A loopback hop in front of the test's server, where the network can go wrong. */
public final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final IntSupplier serverPort;
  private final List<Socket> clients = new CopyOnWriteArrayList<>();
  private volatile boolean down;
  private volatile List<ByteArrayOutputStream> recordings;
  private final AtomicReference<Delay> nextDelay = new AtomicReference<>();
  private volatile Predicate<Socket> stalled = _ -> false;
  private volatile Ration ration;
  private final AtomicInteger waiting = new AtomicInteger();

  /** How many more bytes each connection that has sent the marker may receive. */
  private record Ration(String marker, long bytes, Map<Socket, Long> left) {}

  /** A request that is stuck on its way, while its client has seen the connection break. */
  public static final class Delay {
    private final String marker;
    private final CountDownLatch caught = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);
    private final CountDownLatch answered = new CountDownLatch(1);

    private Delay(String marker) {
      this.marker = marker;
    }

    public boolean isCaught() {
      return caught.getCount() == 0;
    }

    /** Lets it arrive, and waits until the server has dealt with it and closed the connection. */
    public void deliver() throws InterruptedException {
      released.countDown();
      assertThat(answered.await(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  public Relay(int serverPort) throws IOException {
    this(() -> serverPort);
  }

  /** For a server that may come back on another port. */
  public Relay(IntSupplier serverPort) throws IOException {
    this.serverPort = serverPort;
    Workers.start("relay", this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Cuts all connections, and while {@code down} is true, each new one. */
  public void setDown(boolean down) {
    this.down = down;
    if (down) {
      IOUtils.closeAllQuietly(clients);
    }
  }

  /** Lets nothing through in either direction, not even a hang-up, until {@link #resume}. */
  public void stall() {
    stalled = _ -> true;
  }

  /** The same for the connections that are open now. New ones work. */
  public void stallOpen() {
    stalled = Set.copyOf(clients)::contains;
  }

  /** The same for each that sends {@code marker}, once it has received this many more bytes. */
  public void stallAfter(String marker, long bytes) {
    Map<Socket, Long> left = new ConcurrentHashMap<>();
    ration = new Ration(marker, bytes, left);
    stalled = client -> left.getOrDefault(client, 0L) < 0;
  }

  /** Whether a stall is keeping something back. */
  public boolean isHolding() {
    return waiting.get() > 0;
  }

  public synchronized void resume() {
    ration = null;
    stalled = _ -> false;
    notifyAll();
  }

  /** From now on keeps all that each new connection sends, in the list that it returns. */
  public List<ByteArrayOutputStream> record() {
    recordings = new CopyOnWriteArrayList<>();
    return recordings;
  }

  /** Catches the next request that holds {@code marker}. */
  public Delay delay(String marker) {
    Delay delay = new Delay(marker);
    nextDelay.set(delay);
    return delay;
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        clients.add(client);
        if (down) {
          client.close();
        } else {
          Workers.start("relay up", () -> serve(client));
        }
      }
    } catch (IOException closed) {
      IOUtils.closeAllQuietly(clients);
    }
  }

  private void serve(Socket client) {
    OutputStream copy = newRecording();
    Delay held = null;
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort.getAsInt())) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      Thread answers = Workers.start("relay down", () -> answer(server, client));
      byte[] buffer = new byte[1 << 16];
      for (int size; (size = read(client, buffer, client)) > 0; ) {
        copy.write(buffer, 0, size);
        Ration limit = ration;
        if (limit != null && holds(buffer, size, limit.marker)) {
          limit.left.put(client, limit.bytes);
        }
        Delay delay = nextDelay.get();
        boolean caught =
            delay != null
                && holds(buffer, size, delay.marker)
                && nextDelay.compareAndSet(delay, null);
        if (caught) {
          held = delay;
          client.close();
          delay.caught.countDown();
          delay.released.await();
        }
        server.getOutputStream().write(buffer, 0, size);
        if (caught) {
          server.shutdownOutput();
          answers.join();
        }
      }
    } catch (IOException | InterruptedException cut) {
      // Both sockets are closed, which is what the other side is to see.
    }
    clients.remove(client);
    if (held != null) {
      held.answered.countDown();
    }
  }

  private static boolean holds(byte[] buffer, int size, String marker) {
    return new String(buffer, 0, size, StandardCharsets.ISO_8859_1).contains(marker);
  }

  /** Reads from either end of a client's connection, and returns once that is not stalled. */
  private int read(Socket end, byte[] buffer, Socket client)
      throws IOException, InterruptedException {
    try {
      return end.getInputStream().read(buffer);
    } finally {
      awaitPassage(client);
    }
  }

  private synchronized void awaitPassage(Socket client) throws InterruptedException {
    while (stalled.test(client)) {
      waiting.incrementAndGet();
      wait();
      waiting.decrementAndGet();
    }
  }

  private OutputStream newRecording() {
    if (recordings == null) {
      return OutputStream.nullOutputStream();
    }
    ByteArrayOutputStream recording = new ByteArrayOutputStream();
    recordings.add(recording);
    return recording;
  }

  /** Reads to the server's end, whether or not the client still listens. */
  private void answer(Socket server, Socket client) {
    byte[] buffer = new byte[1 << 16];
    try (client) {
      for (int size; (size = read(server, buffer, client)) > 0; ) {
        Ration limit = ration;
        if (limit != null) {
          long received = size;
          limit.left.computeIfPresent(client, (_, left) -> left - received);
        }
        if (!client.isClosed()) {
          client.getOutputStream().write(buffer, 0, size);
        }
      }
    } catch (IOException | InterruptedException cut) {
      IOUtils.closeQuietly(server);
    }
  }

  @Override
  public void close() throws IOException {
    resume();
    listener.close();
  }
}
