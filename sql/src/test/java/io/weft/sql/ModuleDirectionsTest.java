package io.weft.sql;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Capabilities know no store, stores know no capability, and only SQL knows both. */
class ModuleDirectionsTest {

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.weft");

  @Test
  void modulesMeetOnlyInCore() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("core")
        .definedBy("io.weft.core..")
        .layer("lookup")
        .definedBy("io.weft.lookup..")
        .layer("sink")
        .definedBy("io.weft.sink..")
        .layer("changelog")
        .definedBy("io.weft.changelog..")
        .layer("paimon")
        .definedBy("io.weft.paimon..")
        .layer("postgres")
        .definedBy("io.weft.postgres..")
        .layer("clickhouse")
        .definedBy("io.weft.clickhouse..")
        .layer("foreign")
        .definedBy("io.weft.foreign..")
        .layer("sql")
        .definedBy("io.weft.sql..")
        .layer("api")
        .definedBy("io.weft.api..")
        .whereLayer("api")
        .mayOnlyAccessLayers("sql", "lookup", "changelog", "sink", "core")
        .whereLayer("core")
        .mayNotAccessAnyLayer()
        .whereLayer("lookup")
        .mayOnlyAccessLayers("core")
        .whereLayer("sink")
        .mayOnlyAccessLayers("core")
        .whereLayer("changelog")
        .mayOnlyAccessLayers("core")
        .whereLayer("postgres")
        .mayOnlyAccessLayers("core")
        .whereLayer("clickhouse")
        .mayOnlyAccessLayers("core")
        .whereLayer("foreign")
        .mayOnlyAccessLayers("core")
        .whereLayer("paimon")
        .mayOnlyAccessLayers("core")
        .check(CLASSES);
  }

  @Test
  void onlyTheAdapterAndSqlTouchPaimon() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.weft.paimon..", "io.weft.sql..")
        .or()
        .areAssignableTo(WeftCatalogFactory.class)
        .or()
        .areAssignableTo(WeftOptions.class)
        .or()
        .resideInAnyPackage(
            "io.weft.sql.postgres..", "io.weft.sql.clickhouse..", "io.weft.sql.module..")
        .or()
        .areAssignableTo(UncheckedFactory.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.paimon..", "org.apache.hadoop..")
        .check(CLASSES);
  }
}
