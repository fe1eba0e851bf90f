package io.weft.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransitionsTest {

  /** An underscore is a hidden row. */
  @ParameterizedTest
  @CsvSource({
    "+Ia -Ua +Ub -Db, +Ia -Ua +Ub -Db",
    "+I_ -U_ +U_ -D_, ''",
    "-Ua +Ua,         ''",
    "-U_ +Ua -Ua +U_, +Ia -Da",
    "-Ua -Ub +Uc,     -Da -Ub +Uc",
    "-Ua +Ib +Uc -Ud, -Da +Ib +Ic -Dd"
  })
  void emitsWhatTheViewSees(String input, String expected) {
    List<String> output = new ArrayList<>();
    Transitions<String> transitions =
        new Transitions<>((kind, image) -> output.add(kind.shortString() + image));
    for (String change : input.split(" ", -1)) {
      RowKind kind =
          Arrays.stream(RowKind.values())
              .filter(k -> change.startsWith(k.shortString()))
              .findAny()
              .orElseThrow();
      transitions.accept(kind, change.endsWith("_") ? null : change.substring(2));
    }
    transitions.finish();

    assertThat(String.join(" ", output)).isEqualTo(expected);
  }
}
