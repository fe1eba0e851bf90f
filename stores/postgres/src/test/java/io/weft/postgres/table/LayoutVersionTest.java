package io.weft.postgres.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.group.WideTable;
import io.weft.postgres.Database;
import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.Server;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.write.PostgresWriter;
import io.weft.postgres.write.WriteMode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LayoutVersionTest {
  private static final RowType TYPE =
      RowType.of(
          new LogicalType[] {new BigIntType(false), new BigIntType(), new BigIntType()},
          new String[] {"id", "v", "ver"});
  private static final WideTable WIDE =
      WideTable.of(
          "t",
          TYPE,
          List.of("id"),
          List.of(),
          Map.of("weft.join", "full", "fields.ver.sequence-group", "v"));
  private static final String COMMENT = "SELECT obj_description('t'::regclass, 'pg_class')";

  @RegisterExtension final Database db = new Database();

  private static DeclaredTable declare(Server server, WideTable wide, boolean create) {
    return new DeclaredTable(
        server,
        TableName.parse("t"),
        TYPE,
        List.of("id"),
        List.of(),
        wide,
        create,
        1,
        Duration.ZERO);
  }

  private static Binding bind(DeclaredTable table) throws Exception {
    try (Link link = table.server().connect()) {
      return table.bind(link);
    }
  }

  @Test
  void aCreatedTableRecordsItAndStaysWeftsOwn() throws Exception {
    Binding table = bind(declare(db.server(), WIDE, true));

    assertThat(db.value(COMMENT)).isEqualTo("Created by Weft, weft.layout-version=1");
    assertThat(Creation.isOwn(table)).isTrue();
  }

  @Test
  void aTableMadeByHandNeedsNoneAndGetsNone() throws Exception {
    String advice =
        assertThatThrownBy(() -> bind(declare(db.server(), WIDE, false))).actual().getMessage();
    db.execute(advice.substring(advice.indexOf('\n')));
    assertThat(db.value(COMMENT)).isEqualTo("weft.layout-version=1");

    db.execute("COMMENT ON TABLE t IS 'Orders'");
    assertThat(Creation.isOwn(bind(declare(db.server(), WIDE, true)))).isFalse();
    assertThat(db.value(COMMENT)).isEqualTo("Orders");
  }

  @Test
  void aNewerOneIsRefusedToEveryRoleAndUse() {
    String role = db.schema();
    db.execute(
        "CREATE TABLE t (id bigint PRIMARY KEY, v bigint, ver bigint, _weft_ver bigint)",
        "COMMENT ON TABLE t IS 'Orders (weft.layout-version=12)'",
        "CREATE ROLE " + role + " LOGIN",
        "GRANT USAGE ON SCHEMA " + role + " TO " + role);
    Server guest = new Server(db.url(), Map.of("user", role), new Dialect.Postgres());
    DeclaredTable wide = declare(guest, WIDE, true);
    PostgresQuery query = new PostgresQuery(wide, List.of(0, 1), List.of(), 1);
    PostgresWriter writer =
        new PostgresWriter(wide, WIDE, new WriteMode(false, WriteMode.Removal.NEVER, false));

    assertThat(
            List.<ThrowingCallable>of(
                writer::open,
                () -> query.keyReader().open(List.of(0)),
                wide::empty,
                () -> bind(declare(guest, null, false))))
        .allSatisfy(use ->
            assertThatThrownBy(use)
                .hasMessageContaining(
                    "its layout has version 12, and this Weft knows only version 1"));
  }
}
