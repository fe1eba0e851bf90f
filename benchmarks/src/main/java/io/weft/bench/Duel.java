package io.weft.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** One figure of Weft's best setting, and that of a peer's. Lower is better. */
record Duel(Result weft, Result rival, double ours, double theirs) {
  /** Empty if either side has no such figure. */
  static Optional<Duel> of(Figure figure, Predicate<Result> weft, String peer, List<Result> all) {
    return best(figure, weft, all)
        .flatMap(ours ->
            best(figure, result -> result.isOn(peer), all)
                .map(theirs ->
                    new Duel(ours, theirs, figure.of(ours, all), figure.of(theirs, all))));
  }

  static Optional<Result> best(Figure figure, Predicate<Result> side, List<Result> all) {
    return all.stream()
        .filter(result -> side.test(result) && !Double.isNaN(figure.of(result, all)))
        .min(Comparator.comparingDouble(result -> figure.of(result, all)));
  }

  /** How many times lower Weft's figure is. NaN if either is lost in the floor's noise. */
  double ratio() {
    return ours <= 0 || theirs <= 0 ? Double.NaN : theirs / ours;
  }
}
