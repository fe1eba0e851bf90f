package io.weft.paimon.sort;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.KeyComparatorSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeySortTest {

  private final Random random = new Random(1);

  static Stream<RowType> keys() {
    return Stream.of(
        RowType.of(DataTypes.BIGINT()),
        RowType.of(DataTypes.STRING()),
        RowType.of(DataTypes.TINYINT(), DataTypes.STRING(), DataTypes.SMALLINT()),
        RowType.of(DataTypes.CHAR(40), DataTypes.DATE(), DataTypes.INT()));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void equalsAStableSortByPaimonsComparator(RowType type) {
    assertThat(KeySort.canSort(type)).isTrue();
    List<InternalRow> keys = Stream.generate(() -> key(type)).limit(20_000).toList();
    Comparator<Integer> order =
        Comparator.comparing(keys::get, new KeyComparatorSupplier(type).get());
    int[] expected =
        IntStream.range(0, keys.size()).boxed().sorted(order).mapToInt(i -> i).toArray();

    int[] records = IntStream.range(0, keys.size()).toArray();
    KeySort.sort(type, records, records.length, keys::get);
    assertThat(records).isEqualTo(expected);
  }

  private InternalRow key(RowType type) {
    return GenericRow.of(type.getFieldTypes().stream().map(this::value).toArray());
  }

  /** Numbers of every magnitude, and texts that share long prefixes or end in zero bytes. */
  private Object value(DataType type) {
    long number = random.nextLong() >> random.nextInt(Long.SIZE);
    return switch (type.getTypeRoot()) {
      case TINYINT -> (byte) (number >> 8);
      case SMALLINT -> (short) number;
      case INTEGER, DATE -> (int) (number >> 32);
      case BIGINT -> number;
      default -> {
        StringBuilder text = new StringBuilder("k".repeat(random.nextInt(16)));
        random.ints(random.nextInt(4), 0, 3).forEach(i -> text.append("\0aé".charAt(i)));
        yield BinaryString.fromString(text.toString());
      }
    };
  }
}
