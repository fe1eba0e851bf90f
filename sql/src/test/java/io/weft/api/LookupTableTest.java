package io.weft.api;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Cluster;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Naming a dimension, and using it as a table function. */
class LookupTableTest {
  @RegisterExtension final Lake lake = new Lake();

  @Test
  void findsExactlyTheRowsThatEqualTheArgumentsAndPassTheFilters() {
    Session session = Customers.fill(lake);
    LookupTable names = LookupTable.of(session.tables(), "lake.`default`.customers").select("name");
    List<String> queries = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    record Case(LookupTable table, String keys, String arguments, String names) {}
    for (Case each :
        List.of(
            new Case(names, "customer_id", "(1), (9), (CAST(NULL AS INT))", "Ada"),
            new Case(names, "tier", "(2), (4294967297)", "Bo"),
            new Case(names, "country", "('DE'), ('USA')", "Cy"),
            new Case(names, "credit", "(1.005), (20.000), (123456789.000)", "Bo"),
            new Case(names, "score", "(0.5), (3.0)", "Ada,Cy"),
            new Case(
                names,
                "joined",
                "(TIMESTAMP '2024-01-01 00:00:00.000001'), (TIMESTAMP '2025-01-01 00:00:00.000000')",
                "Bo"),
            new Case(names, "country,customer_id", "('US', 2), ('US', 3)", "Bo"),
            new Case(
                names.where("(credit BETWEEN 2 AND 25 OR tier IS NULL) AND name LIKE 'C%'"),
                "country",
                "('US'), ('DE')",
                "Cy"),
            new Case(names.where("tier NOT IN (1, 5)"), "customer_id", "(1), (2), (3)", "Bo"),
            new Case(names.where("active AND tier IN (1, 2)"), "country", "('US'), ('DE')", "Ada"),
            new Case(
                names
                    .option("weft.cache", "none")
                    .where($("customer_id").isGreater(1))
                    .where("NOT active OR joined < TIMESTAMP '2024-06-01 00:00:00'"),
                "customer_id",
                "(1), (2), (3)",
                "Bo"))) {
      String function = "f" + queries.size();
      String[] keys = each.keys.split(",");
      session.tables().createTemporarySystemFunction(function, each.table.function(keys));
      queries.add(
          "SELECT '%1$s', d.* FROM (VALUES %2$s) t(%3$s), LATERAL TABLE(%1$s(%3$s)) d"
              .formatted(function, each.arguments, keys.length == 1 ? "a" : "a, b"));
      List.of(each.names.split(",")).forEach(name -> expected.add(function + ", " + name));
    }
    queries.add("SELECT 'null', name FROM (VALUES 1), LATERAL TABLE(f0(NULL))");

    assertThat(session.rows(String.join(" UNION ALL ", queries)))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(session.tables().listCatalogs()).containsExactly("default_catalog", "lake");
  }

  @Test
  void theTableApiJoinsAChangelogAndFollowsTheTable() {
    Customers.fill(lake);
    Session session = lake.streaming(1).set("pipeline.object-reuse", "true");
    TableEnvironment tables = session.tables();
    Script facts = session.script("facts", "k INT", Script.Mode.CDC);
    LookupTable customers = LookupTable.of(tables, "customers");
    Table joined =
        tables
            .from("facts")
            .leftOuterJoinLateral(
                call(customers.select("name", "customer_id").function("customer_id"), $("k")))
            .joinLateral(call(customers.select("tier").function("country"), "DE"));
    Changes changes = session.stream(joined);

    facts.insert(1).delete(1).insert(1).insert(4);
    assertThat(changes.await(4))
        .containsExactly(
            "+I[1, Ada, 1, null]",
            "-D[1, Ada, 1, null]",
            "+I[1, Ada, 1, null]",
            "+I[4, null, null, null]");

    lake.batch().execute("INSERT INTO customers (customer_id, name) VALUES (4, 'Di')");
    changes
        .job()
        .await(() -> {
          facts.insert(4);
          return changes.all().contains("+I[4, Di, 4, null]");
        });
  }

  record Unknown(String nmae) {}

  record Mistyped(Long name) {}

  @Test
  void refusesMistakesWhileTheProgramIsBuilt() {
    Session session =
        Customers.create(lake)
            .execute(
                "CREATE TEMPORARY VIEW v AS SELECT 1 AS id",
                "CREATE TEMPORARY TABLE gen (id INT) WITH ('connector' = 'datagen')");
    TableEnvironment tables = session.tables();
    LookupTable customers = LookupTable.of(tables, "customers");
    var join = customers.join(Cluster.environment(new Configuration(), 1).fromData("a"));

    refused(() -> LookupTable.of(tables, "nobody"), "Cannot find table lake.default.nobody.");
    refused(() -> LookupTable.of(tables, "v"), "lake.default.v: it is a view.");
    refused(
        () -> LookupTable.of(tables, "gen").function("id"), "DataGenTableSource, is not Weft's");
    refused(
        () -> customers.option("scan.mode", "compacted-full").function("tier"),
        "lookups are Paimon's.");
    refused(() -> customers.select("nmae"), "Cannot find column 'nmae' in lake.default.customers.");
    refused(
        () -> customers.select("name", "name"), "column 'name' of lake.default.customers twice");
    refused(() -> customers.function(), "Cannot use no columns of lake.default.customers.");
    refused(() -> customers.function("id"), "Cannot find column 'id'");
    refused(
        () -> customers.option("weft.cahce", "full").function("tier"),
        "Did you mean 'weft.cache'?");
    refused(() -> customers.where("nmae = 'a'"), "Unknown identifier 'nmae'");
    refused(() -> LookupTable.of(tables, "my table"), "Cannot read the table path \"my table\": ");
    refused(
        () -> customers.join(session.tables(), tables.from("v")).on("tier", "id").on("tier", "id"),
        "column 'tier' of lake.default.customers twice");
    for (String inexact :
        List.of("credit > 1.005", "active AND UPPER(name) = 'A'", "tier = 1 AND RAND() < 0.5")) {
      refused(
          () -> customers.where(inexact).function("customer_id"),
          "by \""
              + inexact
              + "\": the store cannot apply it exactly. Select its columns and filter them in"
              + " the job.");
    }
    refused(
        () -> join.on("customer_id", fact -> fact),
        "by a key of type String: column 'customer_id' is BIGINT.");
    refused(() -> join.apply((fact, row) -> fact), "without a key.");
    refused(() -> join.async(0, Duration.ofSeconds(1)), "with capacity 0");
    refused(() -> join.as(Unknown.class), "Cannot fill Unknown.nmae: no single column");
    refused(() -> join.as(Mistyped.class), "Declare it as String.");
    refused(() -> join.as(Runnable.class), "Cannot make rows of java.lang.Runnable.");

    tables.createTemporarySystemFunction("f", customers.function("customer_id"));
    assertThatThrownBy(
            () -> tables.sqlQuery("SELECT * FROM (VALUES 1.5) t(k), LATERAL TABLE(f(k))"))
        .hasStackTraceContaining("by a key of type DECIMAL(2, 1): column 'customer_id' is BIGINT.");
  }

  private static void refused(ThrowingCallable mistake, String message) {
    assertThatThrownBy(mistake)
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining(message);
  }
}
