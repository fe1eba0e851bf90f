package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import io.weft.core.group.GroupOptions;
import io.weft.core.group.WideTable;
import io.weft.paimon.WideLayout;
import io.weft.sql.testing.Lake;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaValidation;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Any text in an option or an argument gives a value, or a refusal that says what is wrong. */
class ParsersFuzzTest {

  private static final int TRIES = Fuzz.tries(1500);

  private static final List<String> PIECES =
      List.of(
          ("id|v|w|a|m|n|stamp_v|_weft_|fields.|.sequence-group|.arrival-group|.aggregate-function"
                  + "|sum|max|left|inner|present.|weft.|true|0|-1|1e9|99999999999999999999| mb| d"
                  + "|,|.|=|$|$branch_|`|'|%s|%|\\|\n|\0| |İ|😀|")
              .split("\\|", -1));

  private static final RowType COLUMNS =
      RowType.builder()
          .field("id", DataTypes.INT().notNull())
          .field("v", DataTypes.BIGINT())
          .field("w", DataTypes.STRING())
          .field("a", DataTypes.DOUBLE())
          .field("m", DataTypes.BOOLEAN())
          .field("n", DataTypes.INT())
          .build();

  private static final Map<String, String> DECLARED =
      Map.of(
          "weft.join", "left",
          "weft.join.required", "v,m",
          "fields.v,w.sequence-group", "a",
          "fields.m.arrival-group", "n",
          "fields.n.aggregate-function", "sum");

  @RegisterExtension final Lake lake = new Lake();
  private final Random random = new Random(Long.getLong("weft.seed", 1));

  @Test
  void aDeclarationIsRefusedOrStoredAsItWasMeant() {
    fuzz(
        this::declaration,
        options -> {
          WeftOptions.check("t", options);
          Schema stored =
              WideLayout.store(
                  "t", new Schema(COLUMNS.getFields(), List.of(), List.of("id"), options, null));
          assertThat(wide(WideLayout.declaredOptions("t", stored.options())))
              .isEqualTo(wide(options));
          // Options of other names are Paimon's to refuse.
          stored.options().keySet().removeIf(key -> options.containsKey(key) && !isOwn(key));
          SchemaValidation.validateTableSchema(TableSchema.create(0, stored));
        });
  }

  @Test
  void weftOptions() {
    List<String> values = List.of("true", "1", "4 mb", "1 s", "full", "9223372036854775807 d");
    fuzz(
        () -> {
          ConfigOption<?> option = pick(WeftOptions.ALL);
          Map<String, String> options = new HashMap<>(Map.of("weft.join", "left"));
          options.put(
              random.nextInt(4) == 0 ? mutate(option.key()) : option.key(), mutate(pick(values)));
          return options;
        },
        options -> WeftOptions.check("t", options));
  }

  @Test
  void tableNames() {
    fuzz(
        () -> argument("db.t"),
        text -> {
          Identifier name = Arguments.name(text);
          assertThat(name.getFullName()).isEqualTo(text);
        });
  }

  /** Only a blank may mean the whole table. */
  @Test
  void partitions() {
    fuzz(
        () -> argument(pick(List.of("a=1,n=2", "a=1,a=2", ","))),
        text ->
            assertThat(Arguments.partition(text))
                .hasSize(text == null || text.isBlank() ? 0 : text.split(",", -1).length));
  }

  @Test
  void adoptionSettings() {
    lake.batch()
        .execute(
            """
            CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a STRING, v BIGINT, m BOOLEAN)
            WITH ('merge-engine' = 'partial-update', 'fields.v.sequence-group' = 'a')
            """);
    FileStoreTable table = lake.table("t");
    List<String> valid =
        List.of(
            "weft.join = left", "fields.m.arrival-group =", "present.v = a > ''", "present.m = m");
    fuzz(
        () -> {
          List<String> settings = new ArrayList<>(valid);
          int changed = random.nextInt(settings.size());
          settings.set(changed, argument(settings.get(changed)));
          return settings;
        },
        settings ->
            assertThat(new Adoption(table, settings).check(Identifier.create("default", "t")))
                .doesNotContain("()"));
  }

  private <T> void fuzz(Supplier<T> inputs, Consumer<T> parser) {
    int refused = 0;
    for (int i = 0; i < TRIES; i++) {
      T input = inputs.get();
      try {
        parser.accept(input);
      } catch (ValidationException e) {
        assertThat(e).as("%s", input).hasMessageStartingWith("Cannot ");
        refused++;
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("For " + input, e);
      }
    }
    assertThat(refused).as("refusals").isBetween(TRIES / 20, TRIES - TRIES / 20);
  }

  private Map<String, String> declaration() {
    Map<String, String> options = new HashMap<>(DECLARED);
    List<String> keys = DECLARED.keySet().stream().sorted().toList();
    for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
      String key = pick(keys);
      switch (random.nextInt(3)) {
        case 0 -> options.put(key, mutate(DECLARED.get(key)));
        case 1 -> options.put(mutate(key), DECLARED.get(key));
        default -> {
          options.remove(key);
          options.put(mutate(key), DECLARED.get(key));
        }
      }
    }
    return options;
  }

  private static boolean isOwn(String key) {
    return GroupOptions.isGroup(key) || DECLARED.containsKey(key);
  }

  private static WideTable wide(Map<String, String> options) {
    return WideTable.of(
        "t", LogicalTypeConversion.toLogicalType(COLUMNS), List.of("id"), List.of(), options);
  }

  private String argument(String valid) {
    return random.nextInt(50) == 0 ? null : mutate(valid);
  }

  /** Replaces some stretch of the text, or none, by up to three pieces. */
  private String mutate(String text) {
    int from = random.nextInt(text.length() + 1);
    int to = random.nextBoolean() ? from : random.nextInt(from, text.length() + 1);
    return text.substring(0, from)
        + random
            .ints(random.nextInt(4), 0, PIECES.size())
            .mapToObj(PIECES::get)
            .collect(Collectors.joining())
        + text.substring(to);
  }

  private <T> T pick(List<T> among) {
    return among.get(random.nextInt(among.size()));
  }
}
