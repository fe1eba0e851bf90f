package io.weft.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.KeyReader;
import io.weft.core.port.People;
import io.weft.core.port.TableFeed;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** The contracts' table, on any server. */
public class PostgresPeople implements People {
  private final DeclaredTable table;

  /** Creates a table of this name. */
  public PostgresPeople(Server server, TableName name) throws Exception {
    RowType type =
        RowType.of(
            new LogicalType[] {
              new BigIntType(false), VarCharType.STRING_TYPE, VarCharType.STRING_TYPE
            },
            new String[] {"id", "name", "country"});
    table =
        new DeclaredTable(
            server, name, type, List.of("id"), List.of(), null, true, 2, Duration.ZERO);
    try (Link link = server.connect()) {
      table.bind(link);
    }
  }

  @Override
  public void commit(List<Person> changes) throws SQLException {
    write(List.of(), changes);
  }

  @Override
  public void overwrite(List<Person> rows) throws SQLException {
    write(List.of("TRUNCATE %s"), rows);
  }

  @Override
  public void compact() throws SQLException {
    write(List.of("ANALYZE %s"), List.of());
  }

  private void write(List<String> first, List<Person> changes) throws SQLException {
    String name = table.name().quoted();
    try (Link link = table.server().connect()) {
      Link.Call<Boolean> all =
          () -> {
            for (String statement : first) {
              link.query(statement.formatted(name));
            }
            for (Person person : changes) {
              String id = Long.toString(person.id());
              link.query("DELETE FROM " + name + " WHERE id = ?::int8", id);
              if (person.name() != null) {
                link.query(
                    "INSERT INTO " + name + " VALUES (?::int8, ?::text, ?::text)",
                    id,
                    person.name(),
                    person.country());
              }
            }
            return true;
          };
      assertThat(
              table.server().dialect().commitsSeparately() ? link.transaction(all) : link.call(all))
          .isTrue();
    }
  }

  @Override
  public TableFeed feed(List<Integer> columns, List<ResolvedExpression> filters) {
    return query(columns, filters).feed();
  }

  @Override
  public KeyReader keyReader(List<Integer> columns, List<ResolvedExpression> filters) {
    return query(columns, filters).keyReader();
  }

  protected PostgresQuery query(List<Integer> columns, List<ResolvedExpression> filters) {
    return new PostgresQuery(table, columns, filters, 7);
  }
}
