package io.weft.cluster;

import java.io.IOException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileIOLoader;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.local.LocalFileIO;

/**
 * The local file system under the scheme {@code trapped}, where each access passes a {@link Trap}.
 */
final class TrappedFileIO extends LocalFileIO {
  private static final long serialVersionUID = 1L;

  /** Paimon finds it as a service. */
  public static final class Loader implements FileIOLoader {
    private static final long serialVersionUID = 1L;

    @Override
    public String getScheme() {
      return "trapped";
    }

    @Override
    public FileIO load(Path path) {
      return new TrappedFileIO();
    }
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    Trap.pass("open " + path);
    return new LocalSeekableInputStream(toFile(path)) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        Trap.pass("read " + path);
        return super.read(bytes, offset, length);
      }

      @Override
      public int pread(long position, byte[] bytes, int offset, int length) throws IOException {
        Trap.pass("read " + path);
        return super.pread(position, bytes, offset, length);
      }
    };
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    PositionOutputStream out = super.newOutputStream(path, overwrite);
    Trap.pass("created " + path);
    return out;
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    Trap.pass("rename " + to);
    return super.rename(from, to);
  }
}
