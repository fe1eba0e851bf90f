package io.weft.sql;

import io.weft.core.library.Library;
import java.util.Set;
import org.apache.flink.FlinkVersion;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** Creates the {@code weft-paimon} catalog, which takes every option of Paimon's own. */
public final class WeftCatalogFactory implements CatalogFactory {

  @Override
  public String factoryIdentifier() {
    return CatalogTableFactory.IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  // Flink loads this class in every job, with or without Paimon, so it names no Paimon type.
  @Override
  public Catalog createCatalog(Context context) {
    Library.FLINK.require(FlinkVersion.current().toString());
    PaimonJar.check(WeftCatalogFactory.class.getClassLoader());
    Catalog catalog = WeftCatalog.create(context);
    CatalogTableFactory.register(context.getClassLoader(), context.getName(), catalog);
    return catalog;
  }
}
