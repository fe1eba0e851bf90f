package io.weft.sink;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaddingTest {

  private static final String CODE =
      """
      org.apache.flink.table.data.%1$s out = new org.apache.flink.table.data.%1$s(2);
      if (true) {
        out.setNullAt(1);
      } else {
        out.setInt(1, -1);
      }
      """;

  @Test
  void trimsOnlyWhereTheRowStartsAsNulls() {
    assertThat(Padding.trimmed(CODE.formatted("BoxedWrapperRowData"))).doesNotContain("setNullAt");
    String other = CODE.formatted("binary.BinaryRowData");
    assertThat(Padding.trimmed(other)).isEqualTo(other);
  }
}
