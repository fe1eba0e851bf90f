package io.weft.bench;

import io.weft.bench.MatrixRow.Line;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows of the performance page. Each varies one thing round its area's base case. No name is
 * the start of another, so that {@code --only} can choose any one.
 */
final class Matrix {
  private static final String OWN = "own cost with load";
  private static final String WALL = "wall";
  private static final String CPU = "CPU";
  private static final String PER_LOOKUP = "per lookup";
  private static final String PAIMON = PaimonCache.ANY;
  private static final String PARTIAL_UPDATE = WideWorkload.PARTIAL_UPDATE;
  private static final String JDBC = PostgresWorkload.JDBC;
  private static final String HOLO = HoloTables.SIDE;
  private static final String NORMALIZE = ChangelogWorkload.NORMALIZE;

  private static final String LOOKUP = "lookup --rows 500000 ";
  private static final String SCATTERED = "scattered --rows 500000 ";
  private static final String CHANGELOG = "changelog --rows 150000 ";

  /** Such runs are short, and compilation shows in the first ones. */
  private static final String SMALL = "--rows 10000 --warmups 2 --runs 5";

  static final List<MatrixRow> ROWS =
      Stream.of(lookups(), publicQueries(), wideTables(), changelogs(), databases())
          .flatMap(List::stream)
          .toList();

  private Matrix() {}

  private static List<MatrixRow> lookups() {
    Line own = line(OWN, PAIMON, 5);
    Line twice = line("per change", PAIMON, 2);
    Line onDemand = line(OWN, PaimonCache.AUTO.side(), 2);
    return List.of(
        row(
            "lookup-base",
            "Lookup",
            LOOKUP + "--api sql,function,stream",
            own.of("weft-sql"),
            own.of("weft-function"),
            own.of("weft-stream"),
            line(WALL, PAIMON, 2.5).of("weft-sql")),
        row("lookup-dense", "Lookup, dense keys", LOOKUP + "--keys dense", own),
        row("lookup-string", "Lookup, string keys", LOOKUP + "--keys string", own),
        row("lookup-composite", "Lookup, composite keys", LOOKUP + "--keys composite", own),
        row("lookup-zipf", "Lookup, Zipf probes", LOOKUP + "--probes zipf", own),
        row("lookup-misses", "Lookup, 90 % misses", LOOKUP + "--misses 90", own),
        row(
            "lookup-columns",
            "Lookup of 100 columns",
            "lookup --rows 50000 --columns 100 --select 100",
            own),
        row("lookup-no-reuse", "Lookup, object reuse off", LOOKUP + "--object-reuse false", own),
        row("lookup-p2", "Lookup, parallelism 2", LOOKUP + "--parallelism 2", own),
        row("lookup-p4", "Lookup, parallelism 4", LOOKUP + "--parallelism 4", own),
        row("lookup-small", "Lookup, 10,000 rows", "lookup " + SMALL, startUp(PAIMON)),
        growing(
            "lookup-10m",
            "Lookup, 10 million rows",
            "lookup --rows 10000000 --probes-per-row 1",
            own),
        row(
            "lookup-caches",
            "Lookup by cache mode",
            "lookup --rows 20000 --probes-per-row 100 --cache full,partial,none",
            own.of("weft-full"),
            onDemand.of("weft-partial"),
            onDemand.of("weft-none")),
        row("lookup-non-key", "Non-key lookup", "non-key --rows 800000", line(OWN, PAIMON, 4)),
        row(
            "retractions",
            "Exact retractions",
            "retractions --rows 100000",
            twice.of("weft-stream"),
            twice.of("weft-table")),
        row(
            "heap-retractions",
            "Exact retractions, heap state",
            "retractions --rows 160000 -D state.backend.type=hashmap",
            twice.of("weft-stream"),
            twice.of("weft-table")),
        row("spill-uniform", "Spilled lookup", "spill --probes-per-row 2", line(OWN, PAIMON, 4)),
        row(
            "spill-zipf",
            "Spilled lookup, Zipf probes",
            "spill --probes-per-row 5 --probes zipf",
            line(OWN, PAIMON, 10)));
  }

  private static List<MatrixRow> publicQueries() {
    Line[] lines = {line(OWN, PAIMON, 2), line(WALL, PAIMON, 2)};
    return List.of(
        row("public-q13", "Nexmark q13", "nexmark-q13 --rows 3000000", lines),
        row(
            "public-csv",
            "Nexmark q13 from a CSV file",
            "nexmark-csv --rows 3000000",
            line(OWN, EnrichmentWorkload.CSV_LOOKUP, 2)),
        row("public-q20", "Nexmark q20 as a lookup", "nexmark-q20 --rows 2000000", lines),
        row(
            "public-tpch",
            "TPC-H lineitem with four dimensions",
            "tpch-star --rows 600000",
            lines));
  }

  private static List<MatrixRow> wideTables() {
    Line scattered = line(CPU, PARTIAL_UPDATE, 1.5);
    Line twice = line(CPU, PARTIAL_UPDATE, 2);
    return List.of(
        row(
            "wide-base",
            "Wide table",
            SCATTERED + "--api sql,stream",
            scattered.of("weft-sql"),
            scattered.of("weft-stream")),
        row("wide-bursty", "Wide table, bursty", "bursty --rows 1000000", twice),
        row("wide-sums", "Wide table, bursty, with sums", "sums --rows 500000", twice),
        row(
            "wide-no-reuse",
            "Wide table, object reuse off",
            SCATTERED + "--object-reuse false",
            scattered),
        row("wide-p2", "Wide table, parallelism 2", SCATTERED + "--parallelism 2", scattered),
        row(
            "wide-columns",
            "Wide table, ten streams into 200 columns",
            "ten-streams --rows 10000",
            twice),
        row(
            "wide-small",
            "Wide table, 10,000 updates a stream",
            "scattered " + SMALL,
            startUp(PARTIAL_UPDATE)),
        row("wide-join", "Wide table", "scattered --rows 200000", line(CPU, Streams.JOIN, 10)),
        growing("wide-10m", "Wide table, 10 million updates", "scattered --rows 5000000 --runs 1"));
  }

  private static List<MatrixRow> changelogs() {
    Line reader = line(CPU, NORMALIZE, 3);
    return List.of(
        row(
            "changelog-base",
            "Changelog",
            CHANGELOG + "--api sql,stream",
            reader.of("weft-sql"),
            reader.of("weft-stream"),
            line("CPU of both", ChangelogWorkload.PRODUCER, 1.5).of("weft-sql")),
        row(
            "changelog-small",
            "Changelog, 10,000 keys",
            "changelog --rows 10000 --commits 2",
            startUp(NORMALIZE)),
        growing(
            "changelog-growth",
            "Changelog, 1.5 million keys",
            "changelog --rows 1500000 --runs 1 --contenders weft"));
  }

  private static List<MatrixRow> databases() {
    Line full = line(PER_LOOKUP, JDBC, 50);
    return List.of(
        row(
            "pg-none",
            "PostgreSQL lookup, no cache",
            "pg-lookup --rows 400000",
            line(PER_LOOKUP, JDBC, 10),
            line(PER_LOOKUP, HOLO, 1.3)),
        row(
            "pg-partial",
            "PostgreSQL lookup, partial cache",
            "pg-full --rows 50000 --probes-per-row 10 --probes zipf --cache partial",
            line(PER_LOOKUP, JDBC, 2)),
        row(
            "pg-full",
            "PostgreSQL lookup, full cache",
            "pg-full --rows 300000 --api sql,function,stream",
            full.of("weft-sql"),
            full.of("weft-function"),
            full.of("weft-stream")),
        row(
            "pg-scattered",
            "PostgreSQL wide table",
            "pg-scattered --rows 150000",
            line(WALL, HOLO, 1)),
        row(
            "pg-bursty",
            "PostgreSQL wide table, bursty",
            "pg-bursty --rows 250000",
            line(WALL, HOLO, 5),
            line(CPU, Streams.JOIN, 5)),
        row(
            "pg-changes",
            "PostgreSQL changelog",
            "pg-changes --rows 12000 -D execution.checkpointing.interval=1s",
            line("per update", PostgresLog.CDC, 3)),
        row(
            "mariadb",
            "MariaDB lookup, full cache",
            "mariadb --rows 50000",
            line(PER_LOOKUP, MariaDbLookup.UNCACHED, 50),
            line(PER_LOOKUP, MariaDbLookup.CACHED, 3)),
        row(
            "clickhouse",
            "ClickHouse sink",
            "clickhouse --rows 1500000",
            line("insert", ClickHouseWorkload.CLIENT, 0.5),
            line("insert", ClickHouseWorkload.CLIENT, 0.5).of("weft-replacing")));
  }

  private static Line[] startUp(String peer) {
    return new Line[] {line("first result", peer, 1), line("start-up", peer, 1)};
  }

  private static Line line(String figure, String peer, double target) {
    return new Line("weft", figure, peer, target);
  }

  private static MatrixRow row(String name, String title, String arguments, Line... lines) {
    return new MatrixRow(name, title, arguments, false, List.of(lines));
  }

  private static MatrixRow growing(String name, String title, String arguments, Line... lines) {
    return new MatrixRow(name, title, arguments, true, List.of(lines));
  }
}
