package io.weft.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Puts a loopback server at a distance: each byte of a request arrives a fixed time after it was
 * sent, and replies come straight back. Bandwidth is not limited.
 */
final class DelayProxy implements Closeable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int CHUNK_BYTES = 1 << 16;

  private final int target;
  private final long delayNanos;
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  DelayProxy(int target, Duration delay) {
    this.target = target;
    delayNanos = delay.toNanos();
    try {
      listener = new ServerSocket(0, 0, LOOPBACK);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot listen on loopback.", e);
    }
    var _ = threads.submit(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Ends when the listener is closed. */
  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      var _ = threads.submit(() -> relay(client));
    }
  }

  /** Ends, and closes both sides, when the server closes its own. */
  private long relay(Socket client) throws IOException {
    try (client;
        Socket server = new Socket(LOOPBACK, target)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      var _ = threads.submit(() -> delay(client.getInputStream(), server));
      return server.getInputStream().transferTo(client.getOutputStream());
    }
  }

  private int delay(InputStream requests, Socket server) throws IOException {
    OutputStream out = server.getOutputStream();
    ScheduledExecutorService wire = Executors.newSingleThreadScheduledExecutor();
    byte[] buffer = new byte[CHUNK_BYTES];
    try {
      int length;
      while ((length = requests.read(buffer)) >= 0) {
        byte[] chunk = Arrays.copyOf(buffer, length);
        later(wire, () -> out.write(chunk));
      }
      return length;
    } finally {
      later(wire, server::shutdownOutput);
      wire.shutdown();
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  /** A step fails only if the server has gone, which {@link #relay} tells the client. */
  private void later(ScheduledExecutorService wire, Step step) {
    var _ =
        wire.schedule(
            () -> {
              step.run();
              return step;
            },
            delayNanos,
            TimeUnit.NANOSECONDS);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
