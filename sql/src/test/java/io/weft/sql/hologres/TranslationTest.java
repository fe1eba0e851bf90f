package io.weft.sql.hologres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.binlog.Start;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Options are written as {@code key=value}, with spaces between them. */
class TranslationTest {
  private static final String ADDRESS = "endpoint=holo.example:80 dbname=db tablename=t ";
  private static final String STATED = "mutateType=insertOrUpdate ignoreDelete=true ";
  private static final List<String> OWN =
      List.of("sink.parallelism", "lookup.partial-cache.max-rows");
  private static final Translation KEYED =
      new Translation("t", List.of("id", "a", "ver", "b"), List.of("id"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sink   | MUTATETYPE=InsertOrIgnore ignoredelete=TRUE                | sink.on-conflict-action=ignore sink.delete-strategy=ignore_delete
          sink   | insertOrUpdate=true sink.ignore-delete=false               | sink.on-conflict-action=update sink.delete-strategy=changelog_standard
          sink   | insertOrUpdate=false mutateType=insertOrReplace ignoreDelete=false sink.delete-strategy=DELETE_ROW_ON_PK | sink.on-conflict-action=replace sink.delete-strategy=delete_row_on_pk
          sink   | sink.on-conflict-action=update mutateType=insertOrUpdate sink.delete-strategy=own_columns | sink.on-conflict-action=update sink.delete-strategy=own_columns
          sink   | weft.join=left ignoreDelete=false fields.Ver.sequence-group=A | weft.join=left fields.Ver.sequence-group=A
          sink   | weft.join=left jdbcWriteBatchSize=9 createPartTable=True Sink.Parallelism=3 | weft.join=left sink.buffer-flush.max-rows=9 sink.create-missing-partition=true sink.parallelism=3
          sink   | weft.join=left jdbcWriteBatchTotalByteSize=99 cache=wrong  | weft.join=left weft.sink.buffer-size=99~b
          sink   | weft.join=left sdkMode=jdbc_copy partial-insert.enabled=true ignoreNullWhenUpdate=false actionOnInsert=Exception | weft.join=left
          sink   | STATED sink.insert.check-and-put.column=ver check-and-put.operator=greater_or_equal | sink.on-conflict-action=update sink.delete-strategy=ignore_delete fields.ver.sequence-group=a,b
          source | cache=LRU                                                  | lookup.cache=PARTIAL lookup.partial-cache.max-rows=10000
          source | cache=lru cacheSize=5 cacheTTLMs=70 cacheEmpty=false       | lookup.cache=PARTIAL lookup.partial-cache.max-rows=5 lookup.partial-cache.expire-after-write=70~ms lookup.partial-cache.cache-missing-key=false
          source | lookup.cache=partial async=false source.binlog=true ignoreNullWhenUpdate=true | lookup.cache=PARTIAL
          source | connection.ssl.mode=VERIFY-CA connection.ssl.root-cert.location=/CA.crt connectionSize=4 | properties.sslmode=verify-ca properties.sslrootcert=/CA.crt connection.pool.size=4
          source | USERNAME=BASIC$me Password=Pw jdbcScanFetchSize=3 properties.ApplicationName=A | username=BASIC$me password=Pw scan.fetch-size=3 properties.ApplicationName=A
          """)
  void translates(String use, String given, String expected) {
    assertThat(translate(use, ADDRESS + given))
        .isEqualTo(parse("url=jdbc:postgresql://holo.example:80/db table-name=t " + expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          sink   | property-version=1                          | or INSERT_OR_REPLACE, and 'sink.delete-strategy' to
          sink   | ignoreDelete=true                           | Set 'sink.on-conflict-action' to
          sink   | insertOrUpdate=true weft.create-table=true  | Set 'sink.delete-strategy' to
          sink   | STATED sink.delete-strategy=CHANGELOG_STANDARD | 'ignoreDelete' = 'true' on t: it disagrees with 'sink.delete-strategy' = 'CHANGELOG_STANDARD'
          sink   | STATED insertOrUpdate=false                 | it disagrees with 'mutateType'
          sink   | STATED jdbcWriteBatchSize=1 sink.insert.batch-size=2 | it disagrees with
          sink   | mutateType=upsert                           | the value is not one of [INSERT_OR_UPDATE,
          sink   | STATED IGNOREDELTE=true                     | Did you mean 'ignoreDelete'?
          sink   | STATED check-and-put.column=ver             | its operator is GREATER by default
          sink   | STATED check-and-put.column=ver check-and-put.operator=LESS | 'check-and-put.operator' = 'LESS' on t: in Weft the higher value wins
          sink   | STATED GUARD=id                             | Use one of [a, ver, b]
          sink   | STATED GUARD=ver check-and-put.null-as=0    | a stored NULL is below every sequence
          sink   | STATED GUARD=ver fields.a.sequence-group=b  | have a group of their own
          sink   | insertOrUpdate=false ignoreDelete=true GUARD=ver | keeps each key's first row
          sink   | STATED ignoreNullWhenUpdate=true            | Weft writes a NULL like any other value
          sink   | STATED sink.partial-insert.enabled=false    | writes only the columns that it lists
          sink   | STATED deduplication.enabled=false          | merge in the buffer
          sink   | STATED actionOnInsert=Skip                  | Weft drops no row
          sink   | STATED remove-u0000-in-text.enabled=true    | Weft changes no text
          sink   | STATED jdbcEnableDefaultForNotNullColumn=true | Weft invents no value
          sink   | STATED sink.insert.conflict-where=true      | Weft runs no SQL text
          source | insertIfNotExists=true                      | a lookup never writes
          source | cache=ALL                                   | the value is not one of [None, LRU]
          source | cacheTTLMs=1s                               | no whole number
          source | cache=LRU lookup.cache=NONE                 | it disagrees with
          source | cacheSize=1 lookup.partial-cache.max-rows=2 | it disagrees with
          source | type-mapping.timestamp-converting.legacy=true | by the JVM's zone
          source | url=jdbc:postgresql://h/d?password=s3cr3t   | Cannot use 'url' on t: Hologres is named by 'endpoint'
          source | endpoint=me:s3cr3t@host                     | Cannot use 'endpoint' on t: it is no address
          source | password=s3cr3t PASSWORD=s3cr3t2            | it disagrees with 'password'.
          """)
  void refuses(String use, String given, String expected) {
    assertThatThrownBy(() -> translate(use, ADDRESS + given))
        .hasMessageContaining(expected)
        .hasMessageNotContaining("s3cr3t");
  }

  @Test
  void aStreamStartsWhereEitherConnectorsOptionsSay() {
    assertThat(start("cdcMode=true source.binlog.change-log-mode=UPSERT"))
        .isEqualTo(Start.Mode.SNAPSHOT);
    assertThat(start("binlog=true binlogStartupMode=earliestOffset"))
        .isEqualTo(Start.Mode.EARLIEST);
    assertThat(start("scan.startup.mode=latest-offset")).isEqualTo(Start.Mode.LATEST);
    assertThat(
            KEYED.start(
                Map.of("binlogStartupMode", "initial", "startTime", "2026-01-02 08:00:00"),
                OWN,
                ZoneOffset.ofHours(8)))
        .isEqualTo(new Start.At(Instant.parse("2026-01-02T00:00:00Z")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          binlog=false | a stream always follows the binlog
          cdcMode=false | Weft gives changes
          source.binlog.change-log-mode=ALL_AS_APPEND_ONLY | the value is not one of [ALL, UPSERT]
          binlogStartupMode=timestamp | it needs a time
          startTime=yesterday | it is no time
          jdbcBinlogSlotName=s | uses no slot
          partition-binlog.mode=DYNAMIC | Name a child table
          source.binlog.partition-values-to-read=1 | Name a child table
          """)
  void onlyAStreamRefusesABinlogOption(String given, String expected) {
    assertThatThrownBy(() -> start(given))
        .hasMessageStartingWith("Cannot use '" + given.replace("=", "' = '") + "' on t")
        .hasMessageContaining(expected);
    assertThat(translate("source", ADDRESS + given)).containsOnlyKeys("url", "table-name");
  }

  @Test
  void aRecordsOwnFieldsAreRefused() {
    assertThatThrownBy(() ->
            new Translation("t", List.of("hg_binlog_lsn"), List.of())
                .start(Map.of(), OWN, ZoneOffset.UTC))
        .hasMessageStartingWith("Cannot read column `hg_binlog_lsn` of t");
  }

  private static Start start(String options) {
    return KEYED.start(parse(ADDRESS + options), OWN, ZoneOffset.UTC);
  }

  @Test
  void theAddressIsRequiredAndStaysText() {
    assertThatThrownBy(() -> translate("source", "endpoint=h dbname=d"))
        .hasMessage("Cannot use t without the option 'tablename'. Set it.");
    assertThat(translate("source", ADDRESS + "dbname=db?ssl@read_warehouse"))
        .containsEntry("url", "jdbc:postgresql://holo.example:80/db%3Fssl%40read_warehouse");
  }

  @Test
  void aTableWithoutAKeyHasNothingToState() {
    assertThat(new Translation("t", List.of("a"), List.of()).of(parse(ADDRESS), OWN, true))
        .containsOnlyKeys("url", "table-name");
  }

  @Test
  void eachNameHasOneAliasAndItsPlaceInTheDocs() throws IOException {
    List<String> names = Aliases.ALL.stream().flatMap(alias -> alias.names().stream()).toList();
    String docs = Files.readString(Path.of("../docs/hologres-options.md"));

    assertThat(names).map(name -> name.toLowerCase(Locale.ROOT)).doesNotHaveDuplicates();
    assertThat(names).filteredOn(name -> !docs.contains("`" + name + "`")).isEmpty();
  }

  private static Map<String, String> translate(String use, String options) {
    return KEYED.of(parse(options), OWN, use.equals("sink"));
  }

  private static Map<String, String> parse(String options) {
    Map<String, String> map = new HashMap<>();
    String all =
        options
            .replace("STATED ", STATED)
            .replace("GUARD", "check-and-put.operator=GREATER_OR_EQUAL check-and-put.column");
    for (String option : all.strip().split(" +", -1)) {
      String[] pair = option.split("=", 2);
      map.put(pair[0], pair[1].replace('~', ' '));
    }
    return map;
  }
}
