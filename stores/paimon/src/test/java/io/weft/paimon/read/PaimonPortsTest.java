package io.weft.paimon.read;

import io.weft.core.port.KeyReaderContract;
import io.weft.core.port.People;
import io.weft.core.port.TableFeedContract;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The read ports' contracts, on each kind of table whose changes come in another form. */
class PaimonPortsTest {
  private static final Map<String, String> PARTIAL_UPDATE =
      Map.of("merge-engine", "partial-update", "partial-update.remove-record-on-delete", "true");

  @TempDir Path warehouse;

  abstract class Feed extends TableFeedContract {
    private final Map<String, String> options;
    private People people;

    Feed(Map<String, String> options) {
      this.options = options;
    }

    @BeforeEach
    void createTable() throws Exception {
      people = new PaimonPeople(warehouse, options);
    }

    @Override
    protected People people() {
      return people;
    }
  }

  @Nested
  class Deduplicating extends Feed {
    Deduplicating() {
      super(Map.of());
    }
  }

  @Nested
  class DeletionVectors extends Feed {
    DeletionVectors() {
      super(Map.of("deletion-vectors.enabled", "true"));
    }
  }

  @Nested
  class PartialUpdate extends Feed {
    PartialUpdate() {
      super(PARTIAL_UPDATE);
    }
  }

  @Nested
  class LookupChangelog extends Feed {
    LookupChangelog() {
      super(
          Map.of(
              "merge-engine", "partial-update",
              "partial-update.remove-record-on-delete", "true",
              "changelog-producer", "lookup"));
    }
  }

  @Nested
  class Keys extends KeyReaderContract {
    private People people;

    @BeforeEach
    void createTable() throws Exception {
      people = new PaimonPeople(warehouse, PARTIAL_UPDATE);
    }

    @Override
    protected People people() {
      return people;
    }

    @Override
    protected boolean keepsHistory() {
      return true;
    }
  }
}
