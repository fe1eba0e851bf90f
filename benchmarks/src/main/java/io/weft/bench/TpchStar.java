package io.weft.bench;

import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

/** TPC-H's {@code lineitem}, joined to the four tables that its foreign keys name. */
final class TpchStar {
  private static final List<Field> LINEITEM =
      Field.parse(
          "l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_quantity MONEY,"
              + " l_extendedprice MONEY, l_discount MONEY");

  private final double scale;
  private final Distributions distributions = Distributions.getDefaultDistributions();
  private final TextPool text = new TextPool(LineitemWorkload.TEXT_BYTES, distributions);

  TpchStar(Settings settings) {
    scale = LineitemWorkload.scale(settings);
  }

  /** A scale factor gives about so many line items. The few that it lacks repeat the first. */
  Enrichment query() {
    long[] items =
        StreamSupport.stream(
                new LineItemGenerator(scale, 1, 1, distributions, () -> text).spliterator(), false)
            .flatMapToLong(TpchStar::columns)
            .toArray();
    return new Enrichment(
        LINEITEM,
        LINEITEM,
        number -> item(items, number % (items.length / LINEITEM.size()) * LINEITEM.size()),
        List.of(orders(), part(), supplier(), partsupp()));
  }

  private static LongStream columns(LineItem item) {
    return LongStream.of(
        item.orderKey(),
        item.partKey(),
        item.supplierKey(),
        100 * item.quantity(),
        item.extendedPriceInCents(),
        item.discountPercent());
  }

  private static GenericRowData item(long[] items, int at) {
    return GenericRowData.of(
        items[at],
        items[at + 1],
        items[at + 2],
        Field.money(items[at + 3]),
        Field.money(items[at + 4]),
        Field.money(items[at + 5]));
  }

  private Enrichment.Side orders() {
    return side(
        "orders",
        Field.parse(
            "o_orderkey BIGINT, o_custkey BIGINT, o_orderdate DATE, o_orderpriority STRING,"
                + " o_totalprice MONEY, o_orderstatus STRING, o_clerk STRING, o_shippriority INT,"
                + " o_comment STRING"),
        new int[] {0},
        3,
        new OrderGenerator(scale, 1, 1, distributions, () -> text),
        o ->
            row(
                o.orderKey(),
                o.customerKey(),
                o.orderDate(),
                o.orderPriority(),
                Field.money(o.totalPriceInCents()),
                String.valueOf(o.orderStatus()),
                o.clerk(),
                o.shipPriority(),
                o.comment()));
  }

  private Enrichment.Side part() {
    return side(
        "part",
        Field.parse(
            "p_partkey BIGINT, p_name STRING, p_brand STRING, p_type STRING, p_mfgr STRING,"
                + " p_size INT, p_container STRING, p_retailprice MONEY, p_comment STRING"),
        new int[] {1},
        3,
        new PartGenerator(scale, 1, 1, distributions, () -> text),
        p ->
            row(
                p.partKey(),
                p.name(),
                p.brand(),
                p.type(),
                p.manufacturer(),
                p.size(),
                p.container(),
                Field.money(p.retailPriceInCents()),
                p.comment()));
  }

  private Enrichment.Side supplier() {
    return side(
        "supplier",
        Field.parse(
            "s_suppkey BIGINT, s_name STRING, s_nationkey BIGINT, s_address STRING,"
                + " s_phone STRING, s_acctbal MONEY, s_comment STRING"),
        new int[] {2},
        2,
        new SupplierGenerator(scale, 1, 1, distributions, () -> text),
        s ->
            row(
                s.supplierKey(),
                s.name(),
                s.nationKey(),
                s.address(),
                s.phone(),
                Field.money(s.accountBalanceInCents()),
                s.comment()));
  }

  private Enrichment.Side partsupp() {
    return side(
        "partsupp",
        PartsuppWorkload.FIELDS,
        new int[] {1, 2},
        2,
        new PartSupplierGenerator(scale, 1, 1, () -> text),
        PartsuppWorkload::row);
  }

  /**
   * @param fields the key first
   * @param foreignKey the positions in a line item of the key's columns
   * @param selected how many of the columns after the key the join reads
   */
  private static <T> Enrichment.Side side(
      String name,
      List<Field> fields,
      int[] foreignKey,
      int selected,
      Iterable<T> generator,
      Function<T, GenericRowData> row) {
    List<Field> values = fields.subList(foreignKey.length, fields.size());
    return new Enrichment.Side(
        name,
        fields.subList(0, foreignKey.length),
        values,
        values.subList(0, selected),
        () -> StreamSupport.stream(generator.spliterator(), false).map(row).toList(),
        IntStream.range(0, foreignKey.length)
            .mapToObj(i -> LINEITEM.get(foreignKey[i]).name() + " = " + fields.get(i).name())
            .collect(Collectors.joining(" AND ")),
        item -> IntStream.of(foreignKey).mapToObj(item::getLong).toList(),
        any -> true);
  }

  private static GenericRowData row(Object... values) {
    return GenericRowData.of(
        Stream.of(values)
            .map(value -> value instanceof String string ? StringData.fromString(string) : value)
            .toArray());
  }
}
