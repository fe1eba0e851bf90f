package io.weft.clickhouse.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.clickhouse.write.Delivery;
import io.weft.clickhouse.write.Limits;
import io.weft.core.fuzz.Fuzz;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SurveyTest {
  private static final Limits LIMITS = new Limits(1, 1, Duration.ZERO, 0, 1);

  /** With the defaults of ClickHouse 25.10. */
  private static Survey replicated(String settings) throws IOException {
    Map<String, String> answers =
        Map.of(
            "system.tables",
            "ReplicatedMergeTree\tReplicatedMergeTree('/t', 'r') ORDER BY id "
                + settings
                + "\tid\t25.10\tEST",
            "system.settings",
            Survey.TOKEN,
            "system.replicated_merge_tree_settings WHERE name = 'replicated_deduplication_window'",
            "10000",
            "system.replicated_merge_tree_settings WHERE name = '" + Survey.WINDOW_SECONDS,
            "3600");
    try (Stub server =
        new Stub(query ->
            new Stub.Answer(
                200,
                0,
                answers.keySet().stream()
                    .filter(query::contains)
                    .map(answers::get)
                    .findAny()
                    .orElse("")))) {
      return Survey.of(server.link, TableName.parse("t"));
    }
  }

  @Test
  void aReplicatedTableMustRememberItsBlocksForAWeek() throws IOException {
    Survey forgetful = replicated("");
    Survey mended =
        replicated(
            "SETTINGS replicated_deduplication_window_seconds = 604800, replicated_deduplication_window = 100");

    assertThatThrownBy(() -> Delivery.HELD_WITH_TOKENS.capacity(forgetful, LIMITS, 1))
        .hasMessageContainingAll(
            "after 3600 s", "MODIFY SETTING replicated_deduplication_window_seconds = 604800");
    assertThat(Delivery.DIRECT_WITH_TOKENS.capacity(forgetful, LIMITS, 1)).isEqualTo(1024);
    assertThat(Delivery.HELD_WITH_TOKENS.capacity(mended, LIMITS, 1)).isEqualTo(50);
  }

  @Test
  void aDamagedDefinitionIsRead() {
    Set<Engine.Family> families = EnumSet.noneOf(Engine.Family.class);
    Set<String> values = new HashSet<>();
    Fuzz.texts(
        2000,
        List.of(
            "ReplacingMergeTree(`a\\` b`, d) ORDER BY (a, b) TTL d + 1 SETTINGS w = 8, x = 1",
            "SharedVersionedCollapsingMergeTree('/a(', '\\'', s, v) ORDER BY a SETTINGS w = '9'"),
        text -> {
          Definition definition = Definition.parse(text);
          families.add(definition.engine().family());
          definition.setting("w").ifPresent(values::add);
        });

    assertThat(families).contains(Engine.Family.REPLACING, Engine.Family.VERSIONED_COLLAPSING);
    assertThat(values).contains("8", "9");
  }

  @Test
  void aTablesNameIsRefusedOrSurvivesItsQuotes() {
    double refused =
        Fuzz.texts(
            2000,
            List.of("t", "shop.it's", "`a.b`.`c\\`d`"),
            text -> {
              TableName name = TableName.parse(text);
              assertThat(TableName.parse(name.quoted())).isEqualTo(name);
            });

    assertThat(refused).isBetween(0.1, 0.9);
  }
}
