package io.weft.paimon;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.flink.FlinkFileIOLoader;
import org.apache.paimon.options.Options;
import org.apache.paimon.utils.HadoopUtils;

/**
 * Hadoop's settings, serialized without the name of the file that each came from. Every Paimon
 * table carries them, and Hadoop gzips each of those names alone, for hundreds of settings.
 */
public final class HadoopSettings extends Configuration {
  private HadoopSettings(Configuration loaded) {
    super(loaded);
  }

  /** The context that Paimon's own Flink catalog would have, with such settings. */
  public static CatalogContext contextOf(Options options) {
    Configuration settings = new HadoopSettings(HadoopUtils.getHadoopConfiguration(options));
    return CatalogContext.create(options, settings, null, new FlinkFileIOLoader());
  }

  /** In the form that {@link Configuration#readFields} takes. */
  @Override
  public void write(DataOutput out) throws IOException {
    Properties settings = getProps();
    WritableUtils.writeVInt(out, settings.size());
    for (Map.Entry<Object, Object> setting : settings.entrySet()) {
      Text.writeString(out, (String) setting.getKey());
      Text.writeString(out, (String) setting.getValue());
      WritableUtils.writeCompressedStringArray(out, null);
    }
  }
}
