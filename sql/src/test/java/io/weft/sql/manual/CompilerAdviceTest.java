package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.weft.sql.testing.Lake;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Supplier;
import org.apache.flink.api.common.ExecutionConfig.ClosureCleanerLevel;
import org.apache.flink.api.java.ClosureCleaner;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the README says about compiling one's own functions. It fails once Flink needs less. */
class CompilerAdviceTest {
  private static final String UNREADABLE = "Unsupported class file major version 69";
  private static final String SOURCE =
      """
      public class Twice extends org.apache.flink.table.functions.ScalarFunction {
        public int eval(int n) {
          return 2 * n;
        }

        public static class Outer implements java.util.function.Supplier<Object> {
          io.weft.api.LookupTable table;

          @Override
          public Object get() {
            return new java.io.Serializable() {};
          }
        }
      }
      """;

  @RegisterExtension final Lake lake = new Lake();

  @ParameterizedTest
  @CsvSource({"--release=25, false, false", "-parameters, true, false", "--release=21, true, true"})
  void flinkTakes(String option, boolean sqlFunction, boolean innerClass) throws Exception {
    Javac.compile(lake.directory(), "Twice", SOURCE, option);
    try (URLClassLoader loader = new URLClassLoader(new URL[] {lake.directory().toUri().toURL()})) {
      TableEnvironment tables = lake.batch().tables();
      tables.createTemporarySystemFunction("twice", (ScalarFunction) create(loader, "Twice"));
      Object inner = ((Supplier<?>) create(loader, "Twice$Outer")).get();

      assertWorks(sqlFunction, () -> tables.sqlQuery("SELECT twice(1)"));
      assertWorks(
          innerClass, () -> ClosureCleaner.clean(inner, ClosureCleanerLevel.RECURSIVE, true));
    }
  }

  private static Object create(ClassLoader loader, String name)
      throws ReflectiveOperationException {
    return loader.loadClass(name).getConstructor().newInstance();
  }

  private static void assertWorks(boolean works, Runnable step) {
    if (works) {
      step.run();
    } else {
      assertThatCode(step::run).hasStackTraceContaining(UNREADABLE);
    }
  }
}
