package io.weft.sql.testing;

import java.util.List;
import org.apache.flink.types.Row;

/** A running lookup join that a test sends single probes to. */
public final class Prober {
  private final Script facts;
  private final Changes results;
  private long probes;

  /**
   * Starts a query over the table {@code facts (n, k, pt)}.
   *
   * @param query selects {@code f.n} first, and gives at least one row for every fact
   */
  public Prober(Session session, String keyType, String query) {
    facts =
        session.script(
            "facts", "n BIGINT, k " + keyType + ", pt AS PROCTIME()", Script.Mode.INSERTS);
    results = session.stream(query);
  }

  /** A left join of {@code dim} as {@code d}, with parallelism 1. */
  public static Prober leftJoin(
      Session session, String keyType, String columns, String dim, String on) {
    return new Prober(
        session,
        keyType,
        "SELECT f.n, %s FROM facts f LEFT JOIN %s FOR SYSTEM_TIME AS OF f.pt d ON %s"
            .formatted(columns, dim, on));
  }

  public Job job() {
    return results.job();
  }

  /** The sorted rows for one probe, without its number. A second probe marks their end. */
  public List<String> probe(Object key) {
    long number = probes;
    probes += 2;
    facts.insert(number, key).insert(number + 1, null);
    job().await(() -> !rowsOf(number + 1).isEmpty());
    return rowsOf(number);
  }

  /** Probes until the answer is this one. */
  public void await(Object key, String... rows) {
    job().await(() -> probe(key).equals(List.of(rows)));
  }

  private List<String> rowsOf(long number) {
    return results.rows().stream()
        .filter(row -> row.getField(0).equals(number))
        .map(Prober::withoutNumber)
        .sorted()
        .toList();
  }

  private static String withoutNumber(Row row) {
    return Changes.values(row).replaceFirst("^\\d+, ", "");
  }
}
