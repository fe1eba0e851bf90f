package io.weft.postgres.hologres;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_FALSE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_FALSE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_TRUE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_TRUE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LIKE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT_EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.KeyReader;
import io.weft.postgres.Database;
import io.weft.postgres.Server;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Filters that are kept from the server pass the rows that the server would have passed. */
class SieveTest {
  private static final int ROWS = 300;
  private static final RowType TYPE =
      (RowType)
          LogicalTypeParser.parse(
              "ROW<id INT NOT NULL, s STRING, n SMALLINT, d DECIMAL(4, 1), b BOOLEAN, dt DATE, ts TIMESTAMP(3)>",
              SieveTest.class.getClassLoader());

  /** For each column after the key. */
  private static final List<List<Object>> LITERALS =
      List.of(
          List.of("", "ab", "Ab", "\uFFFD", "😀"),
          List.of(0, -1, 70_000L, new BigDecimal("0.5")),
          List.of(1, new BigDecimal("0.30"), new BigDecimal("0.25")),
          List.of(true, false),
          List.of(LocalDate.of(1969, 12, 31), LocalDate.of(1970, 1, 2)),
          List.of(
              LocalDateTime.of(1970, 1, 1, 0, 0),
              LocalDateTime.of(1970, 1, 1, 0, 0, 0, 1_000_000)));

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);
  private final Random random = new Random(7);

  @Test
  void randomFiltersAgreeWithTheServer() throws IOException {
    db.execute(
        """
        CREATE TABLE t AS SELECT id,
          (ARRAY['', 'a', 'ab', 'aba', 'abab', 'Ab', 'b', U&'\\FFFD', '😀'])[id %% 10] s,
          nullif(id %% 7 - 3, 3)::int2 n, nullif(id %% 11, 0) * 0.125 d, nullif(id %% 3, 2) = 0 b,
          date '1969-12-30' + nullif(id %% 13, 12) / 3 dt,
          timestamp '1970-01-01' + (nullif(id %% 17, 0) - 5) * interval '300 microseconds' ts
        FROM generate_series(1, %d) id
        """
            .formatted(ROWS),
        "ALTER TABLE t ADD PRIMARY KEY (id)");
    List<ResolvedExpression> filters = new ArrayList<>();
    for (String pattern : List.of("ab", "a%", "%b", "ab%ab", "%b%a%", "a%%", "ab%ba")) {
      filters.add(call(LIKE, column(1), new ValueLiteralExpression(pattern)));
    }
    IntStream.range(0, 40).forEach(i -> filters.add(filter(i % 3)));
    Set<Integer> sizes = new HashSet<>();

    for (ResolvedExpression filter : filters) {
      assertThat(PostgresQuery.applies(filter)).as(filter.asSummaryString()).isTrue();
      List<Integer> expected = ids(db.server(), filter);
      assertThat(ids(hologres.server(), filter)).as(filter.asSummaryString()).isEqualTo(expected);
      sizes.add(expected.size());
    }

    assertThat(sizes).hasSizeGreaterThan(15);
  }

  private static List<Integer> ids(Server server, ResolvedExpression filter) throws IOException {
    DeclaredTable table =
        new DeclaredTable(
            server,
            new TableName("", "t"),
            TYPE,
            List.of("id"),
            List.of(),
            null,
            false,
            1,
            Duration.ZERO);
    List<Integer> ids = new ArrayList<>();
    try (KeyReader.Session session =
        new PostgresQuery(table, List.of(0, 2), List.of(filter), 1).keyReader().open(List.of(0))) {
      session.read(
          IntStream.rangeClosed(1, ROWS).mapToObj(id -> GenericRowData.of(id)).toList(),
          null,
          row -> ids.add(row.getInt(0)));
    }
    return ids.stream().sorted().toList();
  }

  private ResolvedExpression filter(int depth) {
    int at = 1 + random.nextInt(LITERALS.size());
    if (depth > 0) {
      return random.nextBoolean()
          ? call(any(List.of(AND, OR)), filter(depth - 1), filter(depth - 1))
          : call(
              any(List.of(NOT, IS_TRUE, IS_FALSE, IS_NOT_TRUE, IS_NOT_FALSE, IS_NULL)),
              filter(depth - 1));
    }
    return random.nextInt(8) == 0
        ? call(any(List.of(IS_NULL, IS_NOT_NULL)), column(at))
        : call(
            any(
                List.of(
                    EQUALS,
                    NOT_EQUALS,
                    LESS_THAN,
                    LESS_THAN_OR_EQUAL,
                    GREATER_THAN,
                    GREATER_THAN_OR_EQUAL)),
            column(at),
            new ValueLiteralExpression(any(LITERALS.get(at - 1))));
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static ResolvedExpression column(int at) {
    return new FieldReferenceExpression(
        TYPE.getFieldNames().get(at),
        TypeConversions.fromLogicalToDataType(TYPE.getTypeAt(at)),
        0,
        at);
  }

  private static ResolvedExpression call(
      BuiltInFunctionDefinition function, ResolvedExpression... operands) {
    return CallExpression.permanent(function, List.of(operands), DataTypes.BOOLEAN());
  }
}
