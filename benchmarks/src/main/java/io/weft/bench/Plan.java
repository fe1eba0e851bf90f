package io.weft.bench;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a contender's {@code EXPLAIN} must show, so that it does the work that its name says. */
record Plan(List<String> operators) {
  /** These cost enough to decide a comparison, so a plan has them only where they are named. */
  private static final List<String> COSTLY =
      List.of(
          "Join",
          "MultiJoin",
          "LookupJoin",
          "Deduplicate",
          "Rank",
          "ChangelogNormalize",
          "MiniBatchAssigner",
          "upsertMaterialize");

  static Plan with(String... operators) {
    return new Plan(List.of(operators));
  }

  void check(String contender, String explanation) {
    String plan = explanation.substring(explanation.indexOf("== Optimized Execution Plan =="));
    for (String operator : Stream.concat(operators.stream(), COSTLY.stream()).toList()) {
      boolean found =
          Pattern.compile("\\b" + Pattern.quote(operator) + "[(=]").matcher(plan).find();
      if (found != operators.contains(operator)) {
        throw new IllegalStateException(
            "Cannot time %s: its plan %s %s.%n%s"
                .formatted(contender, found ? "has an unexpected" : "has no", operator, plan));
      }
    }
  }
}
