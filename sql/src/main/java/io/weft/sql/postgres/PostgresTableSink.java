package io.weft.sql.postgres;

import static io.weft.sql.postgres.PostgresOptions.CREATE_PARTITIONS;
import static io.weft.sql.postgres.PostgresOptions.DELETE_STRATEGY;
import static io.weft.sql.postgres.PostgresOptions.GUARANTEE;
import static io.weft.sql.postgres.PostgresOptions.ON_CONFLICT;

import io.weft.core.group.GroupOptions;
import io.weft.core.group.PlainTable;
import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.state.Uids;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.write.PostgresWriter;
import io.weft.postgres.write.WriteMode;
import io.weft.sink.DirectWriter;
import io.weft.sink.Insert;
import io.weft.sink.SharedWriter;
import io.weft.sink.WideWriter;
import io.weft.sink.WriteTarget;
import io.weft.sql.InsertOnlySink;
import io.weft.sql.postgres.PostgresOptions.DeleteStrategy;
import io.weft.sql.postgres.PostgresOptions.OnConflict;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** One insert into a row store's table. */
final class PostgresTableSink
    implements DynamicTableSink,
        WriteTarget,
        InsertOnlySink,
        SupportsTruncate,
        SupportsTargetColumnWriting,
        SupportsPartitioning {
  private final Declaration declared;
  private final OnConflict onConflict;
  private final DeleteStrategy deletes;
  private final WriteMode mode;
  private List<String> columns;

  PostgresTableSink(Declaration declared) {
    Configuration options = declared.options();
    this.declared = declared;
    columns = declared.table().type().getFieldNames();
    onConflict = options.get(ON_CONFLICT);
    deletes = options.get(DELETE_STRATEGY);
    boolean replaces = onConflict == OnConflict.REPLACE;
    mode =
        new WriteMode(
            replaces,
            replaces && deletes == DeleteStrategy.OWN_COLUMNS
                ? WriteMode.Removal.ALWAYS
                : deletes.removal,
            options.getOptional(CREATE_PARTITIONS).orElse(declared.table().create()));
    if (options.get(WideWriter.BACKFILL)) {
      throw refusal(
          WideWriter.BACKFILL,
          "a row store gives each tie to the later write. Remove the option, and give the history lower sequences than the live stream's");
    }
    if (declared.table().wide() != null) {
      for (ConfigOption<?> option : List.of(ON_CONFLICT, DELETE_STRATEGY)) {
        if (!options.get(option).equals(option.defaultValue())) {
          throw refusal(
              option,
              "a table with 'weft.join' follows the rules of its groups. Remove the option");
        }
      }
    } else if (declared.table().key().isEmpty() && onConflict != OnConflict.UPDATE) {
      throw refusal(ON_CONFLICT, "it has no primary key, so rows are appended. Declare the key");
    }
  }

  @Override
  public boolean applyTargetColumns(int[][] paths) {
    // The indexes count computed columns too.
    List<String> names = declared.context().getCatalogTable().getResolvedSchema().getColumnNames();
    // The planner leaves out the columns of a PARTITION clause.
    columns =
        Stream.concat(
                Arrays.stream(paths).map(path -> names.get(path[0])),
                declared.table().partitionKey().stream())
            .toList();
    return true;
  }

  /** Needs nothing, as the planner puts the partition's values into each row. */
  @Override
  public void applyStaticPartition(Map<String, String> partition) {}

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode offered) {
    if (onConflict == OnConflict.IGNORE
        && deletes != DeleteStrategy.IGNORE_DELETE
        && !offered.containsOnly(RowKind.INSERT)) {
      throw refusal(
          ON_CONFLICT,
          "its input has updates or deletes, which would undo the first row. Set 'sink.delete-strategy' = 'IGNORE_DELETE', or use 'update'");
    }
    return insert().changelogMode(offered);
  }

  private Insert insert() {
    DeclaredTable table = declared.table();
    WideTable wide = table.wide();
    if (wide != null) {
      return Insert.of(wide, columns);
    }
    WideTable plain =
        new PlainTable(
                table.name().toString(),
                table.type(),
                table.key(),
                GroupOptions.groups(declared.options().toMap()),
                onConflict == OnConflict.IGNORE,
                deletes.removal == WriteMode.Removal.ALWAYS && !mode.replaces())
            .writing(columns);
    if (mode.replaces() && plain.groups().size() > 1) {
      throw refusal(
          ON_CONFLICT,
          "each of its groups would reset the others. Put all columns in one sequence group, or use 'update'");
    }
    return Insert.ofPlain(plain, columns, deletes.retracting);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context runtime) {
    if (declared.table().key().isEmpty() && !declared.options().contains(GUARANTEE)) {
      throw new ValidationException(
          String.format(
              "Cannot write to %s: it has no primary key, so a retry or a restart would add its rows again."
                  + " Declare a key, or accept duplicates with '%s' = 'at-least-once'.",
              declared.table().name(), GUARANTEE.key()));
    }
    Insert insert = insert();
    PostgresWriter store = new PostgresWriter(declared.table(), insert.table(), mode);
    return (DataStreamSinkProvider)
        (planner, rows) -> {
          Uids uids = Uids.of(planner);
          return write(uids.give(rows, DirectWriter.patches(rows, insert)), store, uids);
        };
  }

  @Override
  public Insert insertOf(List<String> columns) {
    return Insert.of(wide(), columns);
  }

  @Override
  public DataStream<Patch> patches(DataStream<RowData> rows, Insert insert) {
    return DirectWriter.patches(rows, insert);
  }

  @Override
  public DataStreamSink<?> writeAll(DataStream<Patch> patches) {
    return DirectWriter.write(
        patches, wide(), new PostgresWriter(declared.table(), wide(), mode), declared.options());
  }

  private WideTable wide() {
    WideTable wide = declared.table().wide();
    if (wide == null) {
      throw WriteTarget.notWide(declared.table().name().toString());
    }
    return wide;
  }

  /** Inserts share a writer where they would build the same one, which saves connections. */
  private DataStreamSink<?> write(DataStream<Patch> patches, PostgresWriter store, Uids uids) {
    Map<String, String> options = declared.options().toMap();
    String id = store.table() + " " + new TreeMap<>(options);
    return SharedWriter.find(patches.getExecutionEnvironment(), id)
        .<DataStreamSink<?>>map(writer -> writer.add(patches, store.table().name(), options))
        .orElseGet(() ->
            SharedWriter.start(
                patches,
                id,
                options,
                all ->
                    uids.give(
                        all, DirectWriter.write(all, store.table(), store, declared.options()))));
  }

  @Override
  public String target() {
    return declared.table().name().toString();
  }

  @Override
  public void executeTruncation() {
    try {
      declared.table().empty();
    } catch (IOException e) {
      throw new TableException(e.getMessage(), e);
    }
  }

  private ValidationException refusal(ConfigOption<?> option, String reason) {
    return new ValidationException(
        String.format(
            "Cannot use '%s' = '%s' on %s: %s.",
            option.key(),
            declared.options().toMap().get(option.key()),
            declared.table().name(),
            reason));
  }

  @Override
  public DynamicTableSink copy() {
    PostgresTableSink copy = new PostgresTableSink(declared);
    copy.columns = columns;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "WeftRowStore";
  }
}
