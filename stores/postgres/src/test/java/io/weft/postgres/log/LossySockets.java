package io.weft.postgres.log;

import io.weft.postgres.ProbedSockets;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sockets of which one, once armed, loses all that follows its first 100 kB. */
public final class LossySockets extends ProbedSockets {
  static final AtomicBoolean ARMED = new AtomicBoolean();

  @Override
  protected Socket newSocket() {
    return new Socket() {
      @Override
      public InputStream getInputStream() throws IOException {
        return new Lossy(super.getInputStream());
      }
    };
  }

  private static final class Lossy extends FilterInputStream {
    private long received;
    private boolean lost;

    Lossy(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count;
      do {
        count = in.read(into, offset, length);
        received += count;
        lost |= received > 100_000 && ARMED.getAndSet(false);
      } while (lost && count >= 0);
      return count;
    }
  }
}
