package io.weft.sql;

import io.weft.core.group.WideTable;
import java.util.Map;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.DelegatedFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.InnerTableRead;

/**
 * A stored wide table whose batch reads yield only what the join shows.
 *
 * <p>Paimon's source runs on it unchanged. That source resumes a split by counting the rows that it
 * has read, so filtering beneath it needs no state, wherever a barrier falls.
 */
final class VisibleTable extends DelegatedFileStoreTable {

  private static final long serialVersionUID = 1L;

  private final WideTable wide;

  VisibleTable(FileStoreTable stored, WideTable wide) {
    super(stored);
    this.wide = wide;
  }

  @Override
  public InnerTableRead newRead() {
    return new VisibleRead(wrapped.newRead(), rowType(), wide);
  }

  @Override
  public FileStoreTable copy(Map<String, String> options) {
    return over(wrapped.copy(options));
  }

  @Override
  public FileStoreTable copy(TableSchema schema) {
    return over(wrapped.copy(schema));
  }

  @Override
  public FileStoreTable copyWithoutTimeTravel(Map<String, String> options) {
    return over(wrapped.copyWithoutTimeTravel(options));
  }

  @Override
  public FileStoreTable copyWithLatestSchema() {
    return over(wrapped.copyWithLatestSchema());
  }

  @Override
  public FileStoreTable switchToBranch(String branch) {
    return over(wrapped.switchToBranch(branch));
  }

  private FileStoreTable over(FileStoreTable stored) {
    return new VisibleTable(stored, wide);
  }
}
