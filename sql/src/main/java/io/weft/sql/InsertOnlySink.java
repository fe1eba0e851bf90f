package io.weft.sql;

import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.jspecify.annotations.Nullable;

/** Refuses, by name, the statements that would change rows behind the back of their streams. */
public interface InsertOnlySink
    extends SupportsOverwrite, SupportsRowLevelDelete, SupportsRowLevelUpdate {

  /** The table's name, for messages. */
  String target();

  @Override
  default void applyOverwrite(boolean overwrite) {
    if (overwrite) {
      throw refusal("INSERT OVERWRITE");
    }
  }

  @Override
  default RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext scan) {
    throw refusal("DELETE");
  }

  @Override
  default RowLevelUpdateInfo applyRowLevelUpdate(
      List<Column> columns, @Nullable RowLevelModificationScanContext scan) {
    throw refusal("UPDATE");
  }

  private ValidationException refusal(String statement) {
    return new ValidationException(
        String.format(
            "Cannot run %s on %s: its rows change only through their streams. Send the change"
                + " through INSERT INTO, or empty the table with TRUNCATE TABLE.",
            statement, target()));
  }
}
