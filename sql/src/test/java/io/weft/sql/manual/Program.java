package io.weft.sql.manual;

import io.weft.api.LookupTable;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.FileUtils;

/** A Java snippet as a class. Its code sees the fields and types that are declared here. */
public abstract class Program {
  public record Order(long id, long buyer, String status, BigDecimal total, long version) {}

  public record Subsidy(long order, BigDecimal amount, long version, boolean withdrawn) {}

  /** What the pages take as given. */
  record Context(
      StreamExecutionEnvironment env,
      StreamTableEnvironment tables,
      LookupTable customers,
      DataStream<Order> orders,
      DataStream<Subsidy> subsidies) {}

  private static final AtomicInteger NUMBER = new AtomicInteger();

  StreamExecutionEnvironment env;
  StreamTableEnvironment tables;
  LookupTable customers;
  DataStream<Order> orders;
  DataStream<Subsidy> subsidies;

  abstract Object evaluate() throws Exception;

  Object run(Context context) throws Exception {
    env = context.env();
    tables = context.tables();
    customers = context.customers();
    orders = context.orders();
    subsidies = context.subsidies();
    return evaluate();
  }

  /** A line that begins with {@code public} declares a member. The others are statements. */
  static Program compile(String code, String result)
      throws IOException, ReflectiveOperationException {
    String name = "Snippet" + NUMBER.incrementAndGet();
    Map<Boolean, String> isMember =
        code.lines()
            .collect(
                Collectors.partitioningBy(
                    line -> line.startsWith("public "), Collectors.joining("\n")));
    String source = source(name, isMember.get(true), isMember.get(false), result);
    Path directory = Files.createTempDirectory("weft-snippet");
    try {
      Javac.compile(directory, name, source, "-parameters");
      define(directory);
    } finally {
      FileUtils.deleteDirectory(directory.toFile());
    }
    return Class.forName(Program.class.getPackageName() + "." + name)
        .asSubclass(Program.class)
        .getConstructor()
        .newInstance();
  }

  private static String source(String name, String members, String statements, String result) {
    return """
    package io.weft.sql.manual;

    import static org.apache.flink.table.api.Expressions.*;

    import io.weft.api.*;
    import java.util.List;
    import org.apache.flink.api.common.eventtime.WatermarkStrategy;
    import org.apache.flink.streaming.api.datastream.DataStream;
    import org.apache.flink.table.api.Table;
    import org.apache.flink.table.data.RowData;
    import org.apache.flink.types.*;

    public final class %s extends Program {
      %s
      @Override
      Object evaluate() throws Exception {
        %s
        return %s;
      }
    }
    """
        .formatted(name, members, statements, result);
  }

  /** Adds the classes to the tests' own loader, where Flink's tasks find them. */
  private static void define(Path directory) throws IOException, IllegalAccessException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(f -> f.toString().endsWith(".class")).sorted().toList()) {
        MethodHandles.lookup().defineClass(Files.readAllBytes(file));
      }
    }
  }
}
