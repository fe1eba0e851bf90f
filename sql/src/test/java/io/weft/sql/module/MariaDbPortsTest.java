package io.weft.sql.module;

import io.weft.core.port.KeyReader;
import io.weft.core.port.KeyReaderContract;
import io.weft.core.port.People;
import io.weft.core.port.TableFeed;
import io.weft.core.port.TableFeedContract;
import io.weft.foreign.Field;
import io.weft.foreign.ForeignQuery;
import io.weft.foreign.ForeignTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ports' contracts, on the JDBC connector's scan and lookup function. */
class MariaDbPortsTest {
  private static final RowType TYPE =
      (RowType)
          DataTypes.ROW(
                  DataTypes.FIELD("id", DataTypes.BIGINT().notNull()),
                  DataTypes.FIELD("name", DataTypes.STRING()),
                  DataTypes.FIELD("country", DataTypes.STRING()))
              .getLogicalType();

  @RegisterExtension static final WithMariaDb MARIA = new WithMariaDb();

  @BeforeEach
  void create() throws SQLException {
    MARIA.server.execute("CREATE TABLE people (id bigint PRIMARY KEY, name text, country text)");
  }

  @Nested
  class Feed extends TableFeedContract {
    @Override
    protected People people() {
      return new Stored();
    }
  }

  @Nested
  class Reader extends KeyReaderContract {
    @Override
    protected People people() {
      return new Stored();
    }

    @Override
    protected boolean keepsHistory() {
      return false;
    }
  }

  private static final class Stored implements People {
    @Override
    public void commit(List<Person> changes) throws SQLException {
      Stream<String> statements =
          changes.stream()
              .map(person ->
                  person.name() == null
                      ? "DELETE FROM people WHERE id = " + person.id()
                      : "REPLACE people VALUES (%d, '%s', '%s')"
                          .formatted(person.id(), person.name(), person.country()));
      MARIA.server.execute(
          Stream.of(Stream.of("BEGIN"), statements, Stream.of("COMMIT"))
              .flatMap(each -> each)
              .toArray(String[]::new));
    }

    @Override
    public void overwrite(List<Person> rows) throws SQLException {
      MARIA.server.execute("TRUNCATE people");
      commit(rows);
    }

    @Override
    public void compact() throws SQLException {
      MARIA.server.execute("OPTIMIZE TABLE people");
    }

    @Override
    public TableFeed feed(List<Integer> columns, List<ResolvedExpression> filters) {
      return query(columns, filters).feed();
    }

    @Override
    public KeyReader keyReader(List<Integer> columns, List<ResolvedExpression> filters) {
      return query(columns, filters).keyReader(true);
    }

    private static ForeignQuery query(List<Integer> columns, List<ResolvedExpression> filters) {
      return new ForeignQuery(
          new ForeignTable(
              ObjectIdentifier.of("c", "d", "people"),
              TYPE,
              List.of("id"),
              List.of(),
              Map.of(
                  "connector",
                  "jdbc",
                  "url",
                  MARIA.server.url() + "&user=weft",
                  "table-name",
                  "people"),
              Map.of()),
          columns.stream().map(at -> new Field(TYPE.getFields().get(at), null)).toList(),
          ForeignLookups.applied(filters));
    }
  }
}
