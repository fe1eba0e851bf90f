package io.weft.sql;

import io.weft.core.library.Library;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.apache.flink.table.api.ValidationException;

/** Looks at the Paimon on a class path without loading it, which could fail with no explanation. */
final class PaimonJar {

  static final String CATALOG = "org/apache/paimon/flink/FlinkCatalog.class";
  static final String HADOOP = "org/apache/hadoop/conf/Configuration.class";
  static final String BUILD = "META-INF/maven/org.apache.paimon/paimon-flink-common/pom.properties";

  private PaimonJar() {}

  /**
   * Refuses a Paimon that is missing, lacks Hadoop or is of another release. A job's jar may not
   * tell which.
   */
  static void check(ClassLoader loader) {
    if (loader.getResource(CATALOG) == null) {
      throw new ValidationException(
          "Cannot create a 'weft-paimon' catalog: Weft cannot see Paimon's classes. Put"
              + " paimon-flink-2.2 in Flink's lib/, or in the jar that holds Weft.");
    }
    if (loader.getResource(HADOOP) == null) {
      throw new ValidationException(
          "Cannot create a 'weft-paimon' catalog: Weft cannot see Hadoop's classes. Put"
              + " hadoop-client-api and hadoop-client-runtime beside Paimon's jar.");
    }
    try (InputStream file = loader.getResourceAsStream(BUILD)) {
      if (file != null) {
        Properties build = new Properties();
        build.load(file);
        Library.PAIMON.require(build.getProperty("version", "of no version"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read Paimon's version.", e);
    }
  }
}
