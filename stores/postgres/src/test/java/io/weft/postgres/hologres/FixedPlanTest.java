package io.weft.postgres.hologres;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The checker tells the documented shapes from their near misses, PostgreSQL's among them. */
class FixedPlanTest {
  private static final String CASES =
      """
      INSERT INTO t (k, j, a) SELECT unnest($1::int4[]), unnest($2::int4[]), unnest($3::int8[]) |
      INSERT INTO t (k, j, a) SELECT unnest($1::int4[]), unnest($2::int4[]), unnest($3::int4[]) | exact cast
      INSERT INTO t (k, j) SELECT * FROM unnest($1::int4[], $2::int4[]) | exact cast
      INSERT INTO t (k, j, l) SELECT unnest($1::int4[]), unnest($2::int4[]), unnest($3::text[])::int4[] | array column
      INSERT INTO t (k, j, l) VALUES ($1, $2, $3::int4[]) ON CONFLICT (k, j) DO NOTHING |
      INSERT INTO t (k, j, u) VALUES ($1, $2, $3) | unlisted type
      INSERT INTO t (k, j, a) VALUES ($1, $2, $3 + 1) | not a value
      INSERT INTO t (k, j) VALUES ($1, $2) ON CONFLICT (k) DO NOTHING | primary key
      UPSERT a = excluded.a, b = excluded.b |
      UPSERT b = excluded.b, a = excluded.a | repeat
      UPSERT a = excluded.a, b = 5 | repeat
      UPSERT a = excluded.a, b = excluded.b, l = excluded.l | repeat
      UPSERT a = excluded.a, b = excluded.b WHERE coalesce(old.b, '-1'::int8) <= excluded.b |
      UPSERT a = excluded.a, b = excluded.b WHERE (old.b IS NULL OR (old.b) <= (excluded.b)) | one comparison
      UPSERT a = excluded.a, b = excluded.b WHERE old.a < 1 AND old.b < 1 | one comparison
      UPSERT a = excluded.a, b = excluded.b WHERE old.k < 1 | one comparison
      SET hg_experimental_enable_fixed_plan_expression = on; UPSERT a = excluded.a, b = excluded.b WHERE old.a < 1 AND old.b < 1 |
      SET hg_experimental_enable_fixed_plan_expression = on; UPSERT a = excluded.a, b = excluded.b WHERE (old.a, old.b) <= (1, 2) | scalar
      BEGIN; UPSERT a = excluded.a, b = excluded.b | transaction
      BEGIN; COMMIT; UPSERT a = excluded.a, b = excluded.b |
      UPDATE t SET a = NULL WHERE k = $1 AND j = ANY($2::int4[]) AND coalesce(b, 0) <= $3 |
      UPDATE t SET k = 1 WHERE k = $1 AND j = $2 | key column
      UPDATE t AS old SET a = NULL FROM (SELECT unnest($1::int4[]) AS v0) AS new WHERE old.k = new.v0 | not a value
      DELETE FROM t AS old USING (SELECT unnest($1::int4[]) AS v0) AS new WHERE old.k = new.v0 | unknown shape
      DELETE FROM t WHERE k = $1 | each key column
      DELETE FROM t WHERE k = $1 AND k = $2 | each key column
      DELETE FROM t WHERE k = $1 AND j = $2 AND a < 1 AND b < 1 | too many
      DELETE FROM parent WHERE k = $1 | parent
      INSERT INTO priced (k) VALUES (1) | money
      SELECT a FROM "t" WHERE (k, j) IN (SELECT unnest($1::int4[]), unnest($2::int4[])) |
      SELECT a FROM "t" WHERE k = ANY($1::int4[]) |
      SELECT a FROM "t" WHERE k = ANY($1::int4[]) AND (b IS NOT NULL) | too many
      SELECT a FROM "t" WHERE (k, j, a) IN (SELECT unnest($1::int4[]), unnest($2::int4[]), unnest($3::int8[])) | each key column
      SELECT k FROM "parent" WHERE k = ANY($1::int4[]) | parent
      """;

  @RegisterExtension final Database db = new Database();

  @Test
  void findsTheFaultOfEachNearMissAndNoneInADocumentedShape() {
    db.execute(
        "CREATE TABLE t (k int, j int, a bigint, b bigint, l int[], u uuid, PRIMARY KEY (k, j))",
        "CREATE TABLE parent (k int PRIMARY KEY) PARTITION BY LIST (k)",
        "CREATE TABLE priced (k int PRIMARY KEY, price money)");
    FixedPlan plan = new FixedPlan(db);

    for (String line : CASES.lines().toList()) {
      String[] parts = line.split("\\|", -1);
      String session =
          parts[0]
              .strip()
              .replace(
                  "UPSERT",
                  "INSERT INTO t AS old (k, j, a, b) VALUES ($1, $2, $3, $4) ON CONFLICT (k, j) DO UPDATE SET");
      List<String> faults = plan.faultsOf(List.of(session.split("; ", -1)));
      if (parts[1].isEmpty()) {
        assertThat(faults).isEmpty();
      } else {
        assertThat(faults)
            .as(line)
            .singleElement()
            .asString()
            .matches("[^:]*" + parts[1].strip() + ".*");
      }
    }
  }
}
