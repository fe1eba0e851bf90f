package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script.Mode;
import io.weft.sql.testing.Session;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Rows that the planner has padded to a wide table's width cost no more for that width. */
class PaddedRowsTest {
  private static final String TABLE =
      """
      CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, other INT, status STRING, at_time TIMESTAMP(3))
      WITH ('bucket' = '1', 'weft.join' = 'full', 'fields.other.sequence-group' = '',
        'fields.at_time.sequence-group' = 'status')
      """;
  private static final String EVENTS =
      "id INT, status STRING, at_time TIMESTAMP(3), WATERMARK FOR at_time AS at_time";
  private static final String INSERT = "INSERT INTO t (id, status, at_time) SELECT * FROM events";
  private static final LocalDateTime NOON = LocalDateTime.of(2024, 1, 1, 12, 0);

  @RegisterExtension final Lake lake = new Lake();

  /** Also pins which operators the planner puts between its padding and a sink. */
  @Test
  void paddingIsNeitherWrittenNorCopied() {
    Session sql = lake.streaming(1).execute(TABLE);
    sql.script("events", EVENTS, Mode.CDC);
    sql.tables().createStatementSet().addInsertSql(INSERT).attachAsDataStream();
    var graph = ((StreamTableEnvironmentImpl) sql.tables()).execEnv().getStreamGraph();

    StreamNode node =
        graph.getStreamNodes().stream()
            .filter(each -> each.getOperatorName().startsWith("WeftPatch"))
            .findAny()
            .orElseThrow();
    List<String> spared = new ArrayList<>();
    while (!node.getOperatorName().startsWith("Calc")) {
      @SuppressWarnings("unchecked")
      var input = (TypeSerializer<RowData>) node.getTypeSerializersIn()[0];
      RowData row = new GenericRowData(4);
      assertThat(input.duplicate().copy(row)).as(node.getOperatorName()).isSameAs(row);
      spared.add(node.getOperatorName().replaceAll("\\[.*", ""));
      node = graph.getStreamNode(node.getInEdges().get(0).getSourceId());
    }
    assertThat(spared)
        .containsExactly("WeftPatch", "StreamRecordTimestampInserter", "ConstraintEnforcer");
    assertThat(
            ((CodeGenOperatorFactory<?>) node.getOperatorFactory()).getGeneratedClass().getCode())
        .contains("out.setNullAt(2)")
        .doesNotContain("out.setNullAt(1)");
  }

  @Test
  void nullsAndTextThatLooksLikePaddingArrive() {
    String code = "if (true) {\n  out.setNullAt(1);\n} else {\n  out.setInt(1, 0);\n}";
    Session sql = lake.streaming(1).execute(TABLE);
    sql.script("events", EVENTS, Mode.CDC).insert(1, "a", NOON).insert(2, null, NOON).end();
    sql.execute(
        "INSERT INTO t (id, status, at_time) SELECT id, status || '%s', at_time FROM events"
            .formatted(code));

    assertThat(lake.batch().rows("SELECT id, other, status FROM t"))
        .containsExactlyInAnyOrder("1, null, a" + code, "2, null, null");
  }

  @Test
  void rowsCrossTheNetworkAndKeysAreStillChecked() {
    Session sql = lake.streaming(1).set("pipeline.operator-chaining.enabled", "false");
    sql.execute(TABLE).set("table.exec.sink.not-null-enforcer", "DROP");
    sql.script("events", EVENTS, Mode.CDC).insert(1, "a", NOON).insert(null, "b", NOON).end();
    sql.execute(INSERT);

    assertThat(lake.batch().rows("SELECT id, other, status FROM t")).containsExactly("1, null, a");
  }
}
