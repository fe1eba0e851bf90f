package io.weft.postgres;

import io.weft.core.port.KeyReaderContract;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchSinkContract;
import io.weft.core.port.PatchWriter;
import io.weft.core.port.People;
import io.weft.core.port.TableFeedContract;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import io.weft.postgres.write.PostgresWriter;
import io.weft.postgres.write.WriteMode;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Nested;

/** The three ports' contracts, for any server that speaks PostgreSQL's protocol. */
public abstract class RowStorePorts {
  private People people;

  protected abstract Server server() throws Exception;

  /** A name that no table has yet. It is the same throughout one test. */
  protected abstract TableName name();

  private People people() {
    try {
      people = people == null ? new PostgresPeople(server(), name()) : people;
      return people;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Nested
  class Feed extends TableFeedContract {
    @Override
    protected People people() {
      return RowStorePorts.this.people();
    }
  }

  @Nested
  class Keys extends KeyReaderContract {
    @Override
    protected People people() {
      return RowStorePorts.this.people();
    }

    @Override
    protected boolean keepsHistory() {
      return false;
    }
  }

  @Nested
  class Patches extends PatchSinkContract {
    /** Each flush is a batch. */
    @Override
    protected void write(Patch... patches) throws Exception {
      DeclaredTable declared =
          new DeclaredTable(
              server(),
              name(),
              TABLE.type(),
              TABLE.key(),
              List.of(),
              TABLE,
              true,
              2,
              Duration.ZERO);
      PatchWriter writer =
          new PostgresWriter(declared, TABLE, new WriteMode(false, WriteMode.Removal.NEVER, false));
      try (PatchWriter.Session session = InstantiationUtil.clone(writer).open()) {
        for (List<Patch> batch :
            Stream.of(patches)
                .collect(Collectors.groupingBy(Patch::flush, TreeMap::new, Collectors.toList()))
                .values()) {
          session.write(batch);
        }
      }
    }

    @Override
    protected List<String> stored() throws Exception {
      try (Link link = server().connect()) {
        return link.query("SELECT id, ver, a, seen, b FROM " + name().quoted()).stream()
            .map(row ->
                row.stream().map(value -> value.isEmpty() ? null : value).toList().toString())
            .toList();
      }
    }
  }
}
