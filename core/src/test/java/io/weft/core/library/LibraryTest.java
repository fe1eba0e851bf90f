package io.weft.core.library;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LibraryTest {

  @ParameterizedTest
  @ValueSource(strings = {"2.1", "2.1.0", "2.1.7", "2.1-SNAPSHOT", "2.1.0-vendor-3"})
  void takesEveryBuildOfItsRelease(String version) {
    assertThatNoException().isThrownBy(() -> Library.PAIMON.require(version));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.3.1", "2.0.0", "2.10.0", "2.2-SNAPSHOT"})
  void refusesOtherReleases(String version) {
    assertThatThrownBy(() -> Library.PAIMON.require(version))
        .hasMessageStartingWith("Cannot run on Paimon " + version)
        .hasMessageEndingWith("Use Paimon 2.1.");
  }

  @Test
  void namesAMissingField() {
    assertThatThrownBy(() -> Library.FLINK.field(LibraryTest.class, "gone"))
        .isInstanceOf(LinkageError.class)
        .hasMessageContainingAll("gone", "Use Apache Flink 2.2.");
  }
}
