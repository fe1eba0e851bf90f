package io.weft.bench;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One run of a workload, and the comparisons that are taken from it.
 *
 * @param arguments of {@code bin/weft bench}: a workload, then options that each have a value. Of
 *     an option that is given twice, the last counts.
 * @param grows whether Weft also runs with a tenth of the rows, to show how its cost grows
 */
record MatrixRow(String name, String title, String arguments, boolean grows, List<Line> lines) {
  /** A setting that is so many times slower than its side's best in the warm-up is not timed. */
  private static final double TOO_SLOW = 1.5;

  /** A warm-up may have fewer probes, so a setting with a slow load may still be the best. */
  private static final Figure AFTER_LOAD =
      Figure.seconds(
          "after the load", sample -> sample.wallSeconds() - sample.firstResultSeconds());

  /**
   * @param weft the start of the names of Weft's contenders, whose best is compared
   * @param target how many times lower Weft's figure should be
   */
  record Line(String weft, String figure, String peer, double target) {
    boolean isOurs(Result result) {
      return result.isOn(Contender.WEFT) && result.contender().name().startsWith(weft);
    }

    Line of(String contender) {
      return new Line(contender, figure, peer, target);
    }
  }

  String workload() {
    return arguments.split(" ", 2)[0];
  }

  MatrixRow with(String options) {
    return new MatrixRow(name, title, (arguments + " " + options).strip(), grows, lines);
  }

  /** The arguments, with each option once. */
  List<String> words() {
    String[] words = arguments.split(" +", -1);
    Map<String, String> options = new LinkedHashMap<>();
    for (int i = 1; i + 1 < words.length; i += 2) {
      options.put(words[i], words[i + 1]);
    }
    List<String> once = new ArrayList<>(List.of(workload()));
    options.forEach((option, value) -> once.addAll(List.of(option, value)));
    return once;
  }

  /** Whether a line needs it. A floor matters only to an own cost. */
  boolean needs(Contender contender) {
    Result result = new Result(contender);
    return result.isOn(Contender.FLOOR)
        ? lines.stream().anyMatch(line -> line.figure.startsWith("own "))
        : result.isOn(Contender.WEFT) || lines.stream().anyMatch(line -> result.isOn(line.peer));
  }

  /** The contenders that are worth timing, going by their warm-ups. */
  List<Result> shortlist(Workload workload, List<Result> results) {
    if (lines.isEmpty()) {
      return results;
    }
    List<Result> warm =
        results.stream().map(r -> new Result(r.contender(), List.of(), r.warmups())).toList();
    Set<String> kept = new HashSet<>();
    for (Line line : lines) {
      for (Figure figure : List.of(Report.figure(workload, line.figure), Figure.WALL, AFTER_LOAD)) {
        kept.addAll(nearBest(figure, line::isOurs, warm));
        kept.addAll(nearBest(figure, result -> result.isOn(line.peer), warm));
      }
    }
    return results.stream()
        .filter(r -> r.isOn(Contender.FLOOR) || kept.contains(r.contender().name()))
        .toList();
  }

  private static List<String> nearBest(Figure figure, Predicate<Result> side, List<Result> all) {
    double best = Duel.best(figure, side, all).map(r -> figure.of(r, all)).orElse(0.0);
    return all.stream()
        .filter(
            result -> best > 0 && side.test(result) && figure.of(result, all) <= TOO_SLOW * best)
        .map(result -> result.contender().name())
        .toList();
  }
}
