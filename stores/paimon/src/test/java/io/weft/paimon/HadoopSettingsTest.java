package io.weft.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.util.InstantiationUtil;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.options.Options;
import org.junit.jupiter.api.Test;

class HadoopSettingsTest {
  @Test
  void aShippedContextHasTheSettingsThatPaimonsOwnWouldInFewerBytes() throws Exception {
    Options options = Options.fromMap(Map.of("hadoop.fs.example", "größe ${fs.defaultFS}"));
    CatalogContext own = HadoopSettings.contextOf(options);
    CatalogContext stock = CatalogContext.create(options, own.fallbackIO());

    Map<String, String> shipped = InstantiationUtil.clone(own).hadoopConf().getPropsWithPrefix("");

    assertThat(shipped)
        .containsEntry("fs.example", "größe file:///")
        .isEqualTo(InstantiationUtil.clone(stock).hadoopConf().getPropsWithPrefix(""));
    assertThat(InstantiationUtil.serializeObject(own))
        .hasSizeLessThan(InstantiationUtil.serializeObject(stock).length);
  }
}
