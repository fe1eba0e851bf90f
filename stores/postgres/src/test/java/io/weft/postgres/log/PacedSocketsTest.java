package io.weft.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PacedSocketsTest {
  private static final int PAUSE = 0;

  private final List<Long> waits = new ArrayList<>();

  @Test
  void onlyASteadyFlowIsWaitedFor() throws IOException {
    InputStream in =
        new PacedSockets.Paced(packets(100, 100, 20_000, 100, PAUSE, 100, 100), waits::add);

    in.skipNBytes(20_200);
    assertThat(waits).isEmpty();

    in.skipNBytes(100);
    assertThat(waits).hasSize(1);

    assertThatThrownBy(in::read).isInstanceOf(SocketTimeoutException.class);
    waits.clear();
    in.skipNBytes(200);
    assertThat(waits).isEmpty();
  }

  @Test
  void aBacklogComesWholeAndIsWaitedForOnlyAtItsEnd() throws IOException {
    byte[] backlog = new byte[3_000_000];
    new Random(1).nextBytes(backlog);
    InputStream in = new PacedSockets.Paced(new ByteArrayInputStream(backlog), waits::add);

    assertThat(Arrays.mismatch(in.readNBytes(backlog.length), backlog)).isEqualTo(-1);
    assertThat(waits).isEmpty();
    assertThat(in.read()).isEqualTo(-1);
  }

  /** Each read gives the next of these numbers of bytes. */
  private static InputStream packets(Integer... sizes) {
    Queue<Integer> left = new ArrayDeque<>(List.of(sizes));
    return new InputStream() {
      @Override
      public int read() {
        throw new UnsupportedOperationException();
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int size = left.remove();
        if (size == PAUSE) {
          throw new SocketTimeoutException();
        }
        return size;
      }
    };
  }
}
