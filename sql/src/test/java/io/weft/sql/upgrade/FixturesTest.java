package io.weft.sql.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import io.weft.sql.testing.Lake;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What any release stored opens in this one. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FixturesTest {
  /** Names a release whose fixture is to be kept. */
  private static final String RELEASE = System.getProperty("weft.fixture");

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  @ParameterizedTest
  @MethodSource("io.weft.sql.upgrade.Fixture#all")
  void storedTablesSavepointsAndPlansGoOn(Fixture fixture) throws Exception {
    fixture.unpack(lake, db);
    new Pipeline(lake, db).goOn();
    new Interrupted(lake).goOn();
  }

  /** Runs first, so that a new fixture is opened at once. */
  @Order(1)
  @Test
  void writesNoClassNameAndNoPath(@TempDir Path scratch) throws Exception {
    Fixture fixture = RELEASE == null ? new Fixture(scratch.resolve("new")) : Fixture.of(RELEASE);
    new Pipeline(lake, db).begin();
    new Interrupted(lake).begin();
    fixture.write(lake, db);

    Pattern unstable =
        Pattern.compile(
            "io[./]weft|Kryo|" + Pattern.quote(lake.directory().getFileName().toString()));
    Map<String, String> files = fixture.contents();
    assertThat(files.keySet())
        .contains("/write/_metadata", "/sum/_metadata", "/join/_metadata")
        .filteredOn(name -> unstable.matcher(files.get(name)).find())
        .isEmpty();
  }
}
