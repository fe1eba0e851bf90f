package io.weft.bench;

import static io.weft.cli.Session.literal;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Job;
import io.weft.cli.Session;
import io.weft.cli.local.Drain;
import io.weft.cli.local.Feed;
import io.weft.cli.local.Finder;
import io.weft.cli.local.LocalTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** A fresh SQL session and an empty directory, with the settings that all contenders share. */
final class Arena implements AutoCloseable {
  private final LocalTables tables = new LocalTables();
  private final Session session;
  private final Path directory;
  private final boolean warmup;
  private final Map<String, Double> readings = new ConcurrentHashMap<>();
  private DoubleSupplier serverCpu = () -> 0;

  Arena(EmbeddedFlink flink, Settings settings, boolean warmup) throws IOException {
    this.warmup = warmup;
    directory = Files.createTempDirectory(flink.directory(), "arena-");
    session = new Session(flink, tables);
    session.set("io.tmp.dirs", Files.createDirectory(directory.resolve("tmp")).toString());
    session.set("execution.checkpointing.dir", directory.resolve("checkpoints").toUri().toString());
    settings.flink().forEach(session::set);
  }

  Session session() {
    return session;
  }

  /** Holds all that a run writes: temporary files, state, checkpoints and its warehouse. */
  Path directory() {
    return directory;
  }

  /** Whether the run is untimed, and so may be shorter. */
  boolean isWarmup() {
    return warmup;
  }

  /** Gives a {@link Figure#reading} its value for this run. Any thread may call it. */
  void note(Figure figure, double value) {
    readings.put(figure.name(), value);
  }

  /** Has the run pay for what a server's count of CPU seconds grows by meanwhile. */
  void charge(DoubleSupplier serverCpu) {
    this.serverCpu = serverCpu;
  }

  double serverCpuSeconds() {
    return serverCpu.getAsDouble();
  }

  Map<String, Double> readings() {
    return Map.copyOf(readings);
  }

  /** Keeps state in RocksDB, with the settings that cost it the least CPU. */
  void useRocksDb() {
    session.set("state.backend.type", "rocksdb");
    session.set("execution.checkpointing.incremental", "true");
    // Together these save a join over a quarter of its CPU, for about twice the disk.
    session.set("state.backend.rocksdb.use-bloom-filter", "true");
    session.set("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION");
  }

  void useMiniBatches(String latency) {
    session.set("table.exec.mini-batch.enabled", "true");
    session.set("table.exec.mini-batch.allow-latency", latency);
    session.set("table.exec.mini-batch.size", "20000");
  }

  /** Stops a job with a savepoint, from which the next one starts. */
  void suspend(Job job) {
    session.set("execution.state-recovery.path", job.suspend(directory.resolve("savepoints")));
  }

  /** Declares an insert-only source, with a processing time called {@code proc}. */
  void source(String name, List<Field> fields, Feed feed) {
    tables.source(name, ChangelogMode.insertOnly(), feed);
    session.execute("CREATE TABLE %s (%s, proc AS PROCTIME())".formatted(name, Field.ddl(fields)));
  }

  /** The same with all kinds of changes to the rows of a primary key. */
  void changes(String name, List<Field> fields, Field key, Feed feed) {
    tables.source(name, ChangelogMode.all(), feed);
    session.execute(
        "CREATE TABLE %s (%s, proc AS PROCTIME(), PRIMARY KEY (%s) NOT ENFORCED)"
            .formatted(name, Field.ddl(fields), key.name()));
  }

  /** Starts a DataStream program. */
  DataStream<RowData> stream(
      StreamExecutionEnvironment environment, List<Field> fields, Feed feed) {
    return environment.fromSource(
        tables.streamSource(feed),
        WatermarkStrategy.noWatermarks(),
        "feed",
        InternalTypeInfo.of(Field.rowType(fields)));
  }

  /** Ends a DataStream program. */
  Program drain(DataStream<RowData> rows, Supplier<Drain> drains) {
    rows.sinkTo(tables.streamSink(drains));
    return new Program.Stream(rows.getExecutionEnvironment());
  }

  LookupFunction function(Finder finder) {
    return tables.lookupFunction(finder);
  }

  void lookup(String name, List<Field> fields, Finder finder) {
    tables.lookup(name, finder);
    session.execute("CREATE TABLE %s (%s)".formatted(name, Field.ddl(fields)));
  }

  /** Declares a sink that only takes the checksum of its rows. */
  Tally tally(String name, List<Field> fields) {
    Tally tally = new Tally(fields);
    sink(name, fields, tally::drain);
    return tally;
  }

  void sink(String name, List<Field> fields, Supplier<Drain> drains) {
    tables.sink(name, drains);
    session.execute("CREATE TABLE %s (%s)".formatted(name, Field.ddl(fields)));
  }

  /** Declares a table whose own sink, made by {@code front}, ends in the tally's. */
  void sink(
      String name,
      List<Field> fields,
      List<Field> key,
      Tally tally,
      Function<Sink<RowData>, DynamicTableSink> front) {
    tables.sink(name, tally::drain, front);
    session.execute(
        "CREATE TABLE %s (%s, PRIMARY KEY (%s) NOT ENFORCED)"
            .formatted(name, Field.ddl(fields), Field.names("", key)));
  }

  /** Opens a warehouse, through Paimon's catalog or Weft's, as the database {@code lake.db}. */
  void lake(String catalogType, Path warehouse) {
    session.execute(
        "CREATE CATALOG lake WITH ('type' = %s, 'warehouse' = %s)"
            .formatted(literal(catalogType), literal(warehouse)));
    session.execute("CREATE DATABASE IF NOT EXISTS lake.db");
  }

  void table(String name, List<Field> fields, List<Field> key, Map<String, String> options) {
    table(name, fields, key, List.of(), options);
  }

  void table(
      String name,
      List<Field> fields,
      List<Field> key,
      List<Field> partitionKey,
      Map<String, String> options) {
    create("TABLE IF NOT EXISTS " + name, fields, key, partitionKey, options);
  }

  /** Declares a table of the connector that its options name. */
  void connect(String name, List<Field> fields, List<Field> key, Map<String, String> options) {
    create("TEMPORARY TABLE " + name, fields, key, List.of(), options);
  }

  private void create(
      String what,
      List<Field> fields,
      List<Field> key,
      List<Field> partitionKey,
      Map<String, String> options) {
    String partitions =
        partitionKey.isEmpty()
            ? ""
            : "PARTITIONED BY (%s)".formatted(Field.names("", partitionKey));
    session.execute(
        "CREATE %s (%s, PRIMARY KEY (%s) NOT ENFORCED) %s WITH (%s)"
            .formatted(
                what, Field.ddl(fields), Field.names("", key), partitions, options(options)));
  }

  /** Reads a table back for its checksum, in batch mode, which then stays set. */
  Tally read(String table, List<Field> fields) {
    Tally tally = tally("read_back", fields);
    session.set("execution.runtime-mode", "batch");
    session
        .start("INSERT INTO read_back SELECT %s FROM %s".formatted(Field.names("", fields), table))
        .await();
    return tally;
  }

  /** The inside of a {@code WITH} clause or an {@code OPTIONS} hint. */
  static String options(Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> literal(option.getKey()) + " = " + literal(option.getValue()))
        .collect(Collectors.joining(", "));
  }

  @Override
  public void close() throws IOException {
    session.close();
  }
}
