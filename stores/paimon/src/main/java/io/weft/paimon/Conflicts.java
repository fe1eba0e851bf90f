package io.weft.paimon;

import io.weft.core.group.WideTable;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataField;

/** The Paimon features under which a wide table would no longer equal its join. */
final class Conflicts {

  private static final String ANY = ".*";
  private static final String ON = "true";

  private record Conflict(Pattern key, Pattern value, String reason) {
    Conflict(String key, String value, String reason) {
      this(
          Pattern.compile(key, Pattern.DOTALL),
          Pattern.compile(value, Pattern.CASE_INSENSITIVE | Pattern.DOTALL),
          reason);
    }
  }

  private static final List<Conflict> CONFLICTS =
      List.of(
          new Conflict("merge-engine", "(?!partial-update$).*", "groups merge by partial update"),
          new Conflict("sequence\\.field", ANY, "each group has its own order"),
          new Conflict("rowkind\\.field", ANY, "a change's kind comes from its stream"),
          new Conflict(
              "((partial-update|deduplicate|first-row)\\.)?ignore-delete|ignore-update-before",
              ON,
              "a retraction must make its group absent"),
          new Conflict(
              "partial-update\\.remove-record-on-(delete|sequence-group)",
              "(?!false$).*",
              "'weft.join' decides which rows show"),
          new Conflict(
              "fields\\.default-aggregate-function", ANY, "each column names its own function"),
          new Conflict("fields\\..+\\.ignore-retract", ANY, "every retraction must count"),
          new Conflict(
              "fields\\..+fail-on-overflow",
              ON,
              "whether a partial sum overflows depends on batching"),
          new Conflict(
              "fields\\..+\\.default-value", ANY, "an absent group's columns must read NULL"),
          new Conflict("bucket", "-2", "postponed buckets hide what has been written"),
          new Conflict(
              "record-level\\.expire-time", ANY, "it would drop some of a key's changes only"),
          new Conflict("primary-key\\.nullable", ON, "a NULL key joins nothing"),
          new Conflict("type", "(?!table$).*", "only an ordinary table has groups"),
          new Conflict("scan\\.mode", "latest-delta", "one commit's files hold patches, not rows"),
          new Conflict(
              "incremental-(between|between-timestamp|to-auto-tag)"
                  + "|scan\\.(file-)?creation-time-millis",
              ANY,
              "a subset of the files holds patches, not rows"));

  private Conflicts() {}

  static void check(String table, Schema declared) {
    declared.options().forEach((key, value) -> checkOption(table, key, value));
    for (DataField field : declared.fields()) {
      if (field.defaultValue() != null) {
        throw WideTable.invalid(
            table,
            "column `" + field.name() + "` has a default, but must read NULL when absent",
            "Remove the default");
      }
      if (WideLayout.isHidden(field.name())) {
        throw WideTable.invalid(
            table,
            "column `" + field.name() + "` has the prefix of hidden columns",
            "Rename the column");
      }
    }
  }

  private static void checkOption(String table, String key, String value) {
    for (Conflict conflict : CONFLICTS) {
      if (conflict.key.matcher(key).matches() && conflict.value.matcher(value.strip()).matches()) {
        throw WideTable.invalid(
            table,
            "'" + key + "' = '" + value + "' does not apply, as " + conflict.reason,
            "Remove the option");
      }
    }
  }
}
