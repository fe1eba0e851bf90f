package io.weft.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import io.weft.sql.testing.Lake;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Any path or filter gives a table, or an error that quotes it. For more, set {@code -Dweft.fuzz}.
 */
class NamesFuzzTest {
  private static final List<String> NOISE =
      List.of(
          " ", "'", "`", "\"", "(", ")", ",", ";", "--", "/*", "\n", "\0", "é", "😀", "\\", "%s",
          "?", "*", ".");

  @RegisterExtension final Lake lake = new Lake();

  private final Random random = new Random(Long.getLong("weft.seed", 1));

  @Test
  void anyPath() {
    TableEnvironment tables = Customers.create(lake).tables();
    List<String> parts =
        List.of(
            "lake",
            "`default`",
            "customers",
            "`customers`",
            "default",
            "``",
            "` `",
            "`a.b`",
            "`../x`",
            "`customers$files`",
            "`customers$`",
            "`a$b$c$d`",
            "sys",
            "1",
            "");
    int found = 0;
    for (int left = Fuzz.tries(400); left > 0; left--) {
      String path =
          garble(
              Stream.generate(() -> any(parts))
                  .limit(1 + random.nextInt(4))
                  .collect(Collectors.joining(".")));
      found +=
          accepts(
              path,
              () -> LookupTable.of(tables, path),
              "^Cannot (read the table path|find table) ");
    }
    assertThat(found).isPositive();
  }

  @Test
  void anyFilter() {
    LookupTable customers = LookupTable.of(Customers.create(lake).tables(), "customers");
    int planned = 0;
    for (int left = Fuzz.tries(40); left > 0; left--) {
      String filter = garble(condition());
      planned +=
          accepts(
              filter,
              () -> customers.where(filter).function("customer_id"),
              "^Cannot filter lake.default.customers by ");
    }
    assertThat(planned).isPositive();
  }

  private static int accepts(String text, Runnable use, String refusal) {
    try {
      use.run();
      return 1;
    } catch (ValidationException e) {
      assertThat(e).as("%s", text).hasMessageFindingMatch(refusal);
      return 0;
    } catch (RuntimeException e) {
      throw new AssertionError(text, e);
    }
  }

  private String condition() {
    String column =
        any(
            List.of(
                "customer_id", "name", "country", "active", "credit", "tier", "joined", "score"));
    return switch (random.nextInt(9)) {
      case 0 -> "(" + condition() + any(List.of(" AND ", " OR ")) + condition() + ")";
      case 1 -> "NOT " + condition();
      case 2 -> column + any(List.of("", " IS NULL", " IS NOT NULL", " IS NOT TRUE"));
      case 3 -> column + " IN (" + value() + ", " + value() + ")";
      case 4 -> column + " BETWEEN " + value() + " AND " + value();
      default -> column + any(List.of(" = ", " <> ", " < ", " >= ", " LIKE ")) + value();
    };
  }

  private String value() {
    return any(
        List.of(
            "1",
            "-1",
            "1.005",
            "1e400",
            "99999999999",
            "99999999999999999999",
            "1 / 0",
            "NULL",
            "TRUE",
            "''",
            "'US'",
            "'a%'",
            "'\\'",
            "x'00'",
            "tier",
            "DATE '2024-02-30'",
            "TIMESTAMP '2024-01-01 00:00:00.123456789'",
            "CURRENT_TIMESTAMP",
            "(SELECT 1)",
            "MAX(tier)",
            "CAST('x' AS INT)"));
  }

  private String garble(String text) {
    return random.nextInt(4) > 0
        ? text
        : new StringBuilder(text).insert(random.nextInt(text.length() + 1), any(NOISE)).toString();
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
