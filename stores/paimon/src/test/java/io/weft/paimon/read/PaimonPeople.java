package io.weft.paimon.read;

import io.weft.core.port.KeyReader;
import io.weft.core.port.People;
import io.weft.core.port.TableFeed;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** The contracts' table in a Paimon warehouse, written through Paimon's own API. */
final class PaimonPeople implements People {
  static final Identifier NAME = Identifier.create("db", "people");

  final Catalog catalog;
  private final Path directory;
  private final int buckets;

  PaimonPeople(Path directory, Map<String, String> options) throws Exception {
    this.directory = directory;
    this.catalog =
        CatalogFactory.createCatalog(
            CatalogContext.create(
                Options.fromMap(
                    Map.of(
                        "warehouse",
                        directory.toString(),
                        "cache-enabled",
                        "false",
                        "hadoop-load-default-config",
                        "false"))));
    Map<String, String> all = new HashMap<>(Map.of("bucket", "2", "write-buffer-size", "4 mb"));
    all.putAll(options);
    this.buckets = Integer.parseInt(all.get("bucket"));
    catalog.createDatabase("db", true);
    catalog.createTable(
        NAME,
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("name", DataTypes.STRING())
            .column("country", DataTypes.STRING())
            .primaryKey("id")
            .options(all)
            .build(),
        false);
  }

  FileStoreTable table() throws Exception {
    return (FileStoreTable) catalog.getTable(NAME);
  }

  @Override
  public void commit(List<Person> changes) throws Exception {
    commit(write(changes, false, false), false);
  }

  @Override
  public void overwrite(List<Person> rows) throws Exception {
    commit(write(rows, true, false), true);
  }

  @Override
  public void compact() throws Exception {
    commit(write(List.of(), false, true), false);
  }

  /** Writes files with a writer of its own, without committing them. */
  List<CommitMessage> write(List<Person> changes, boolean overwrite, boolean compact)
      throws Exception {
    try (IOManager io = IOManager.create(directory.toString());
        TableWriteImpl<?> write = table().newWrite("test")) {
      write.withIOManager(io).withIgnorePreviousFiles(overwrite);
      List<String> names = table().rowType().getFieldNames();
      for (Person person : changes) {
        GenericRow row =
            new GenericRow(person.name() == null ? RowKind.DELETE : RowKind.INSERT, names.size());
        row.setField(names.indexOf("id"), person.id());
        row.setField(names.indexOf("name"), BinaryString.fromString(person.name()));
        row.setField(names.indexOf("country"), BinaryString.fromString(person.country()));
        write.write(row);
      }
      for (int bucket = 0; compact && bucket < buckets; bucket++) {
        write.compact(BinaryRow.EMPTY_ROW, bucket, true);
      }
      return write.prepareCommit(true, 1);
    }
  }

  void commit(List<CommitMessage> files, boolean overwrite) throws Exception {
    try (TableCommitImpl commit = table().newCommit(UUID.randomUUID().toString())) {
      commit.ignoreEmptyCommit(false).withOverwrite(overwrite ? Map.of() : null).commit(1, files);
    }
  }

  @Override
  public TableFeed feed(List<Integer> columns, List<ResolvedExpression> filters) throws Exception {
    return query(columns, filters).feed();
  }

  @Override
  public KeyReader keyReader(List<Integer> columns, List<ResolvedExpression> filters)
      throws Exception {
    return query(columns, filters).keyReader();
  }

  private PaimonQuery query(List<Integer> columns, List<ResolvedExpression> filters)
      throws Exception {
    int[][] paths = columns.stream().map(column -> new int[] {column}).toArray(int[][]::new);
    return new PaimonQuery(table(), paths, filters);
  }
}
