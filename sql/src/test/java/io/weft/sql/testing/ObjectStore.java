package io.weft.sql.testing;

import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileIOLoader;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;

/** Local files that Paimon takes for an object store's, under {@code objects:/path}. */
public final class ObjectStore implements FileIOLoader {
  private static final long serialVersionUID = 1L;

  @Override
  public String getScheme() {
    return "objects";
  }

  @Override
  public FileIO load(Path path) {
    return new Objects();
  }

  private static final class Objects extends LocalFileIO {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean isObjectStore() {
      return true;
    }
  }
}
