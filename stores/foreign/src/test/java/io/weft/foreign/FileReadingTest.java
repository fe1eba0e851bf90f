package io.weft.foreign;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FileReadingTest {
  @Test
  void keysThatOnlyLookRightAreToldFromThoseThatAre() {
    assertThat(FileReading.faultOf("Zoe\u0308")).contains("accent");
    assertThat(FileReading.faultOf("Zoë ")).contains("white space");
    assertThat(List.of("Zoë", "Cy Lee", "", "껨야")).map(FileReading::faultOf).containsOnlyNulls();
  }
}
