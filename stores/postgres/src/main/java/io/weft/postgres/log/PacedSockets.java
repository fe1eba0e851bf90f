package io.weft.postgres.log;

import io.weft.postgres.ProbedSockets;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sockets that take a steady flow in gulps. The server sends each change by itself, and a reader
 * that is woken for each spends more on that than on the change.
 *
 * <p>It is public only for the driver.
 */
public final class PacedSockets extends ProbedSockets {
  /** So much must have come without a pause. A small transaction is thus never held up. */
  private static final int STEADY_BYTES = 16 << 10;

  private static final int GULP_BYTES = 512 << 10;
  private static final long INTERVAL_NANOS = Duration.ofMillis(2).toNanos();

  @Override
  protected Socket newSocket() {
    return new Socket() {
      private @Nullable InputStream paced;

      @Override
      public synchronized InputStream getInputStream() throws IOException {
        paced = paced == null ? new Paced(super.getInputStream(), LockSupport::parkNanos) : paced;
        return paced;
      }
    };
  }

  /** A read that times out is a pause. */
  static final class Paced extends InputStream {
    private final InputStream in;
    private final LongConsumer sleep;
    private final ByteBuffer gulp = ByteBuffer.allocate(GULP_BYTES).limit(0);
    private long sincePause;
    private long gulpedAt;

    Paced(InputStream in, LongConsumer sleep) {
      this.in = in;
      this.sleep = sleep;
    }

    @Override
    public int read() throws IOException {
      return gulp.hasRemaining() || refill() ? Byte.toUnsignedInt(gulp.get()) : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (length > 0 && !gulp.hasRemaining() && !refill()) {
        return -1;
      }
      int count = Math.min(length, gulp.remaining());
      gulp.get(into, offset, count);
      return count;
    }

    private boolean refill() throws IOException {
      long before = sincePause;
      // After a full gulp, the reader is the slower side.
      if (before >= STEADY_BYTES && gulp.limit() < GULP_BYTES) {
        sleep.accept(gulpedAt + INTERVAL_NANOS - System.nanoTime());
      }
      sincePause = 0;
      int size = 0;
      do {
        int count = in.read(gulp.array(), size, GULP_BYTES - size);
        if (count < 0) {
          break;
        }
        size += count;
      } while (size < GULP_BYTES && in.available() > 0);
      gulp.position(0).limit(size);
      gulpedAt = System.nanoTime();
      sincePause = before + size;
      return size > 0;
    }

    @Override
    public int available() throws IOException {
      return gulp.hasRemaining() ? gulp.remaining() : in.available();
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
