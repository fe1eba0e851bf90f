package io.weft.paimon.read;

import java.util.Arrays;
import org.apache.paimon.data.BinaryRow;

/** One bucket of one partition. Their order is the same in every JVM. */
public record Bucket(BinaryRow partition, int number) implements Comparable<Bucket> {
  @Override
  public int compareTo(Bucket other) {
    int order = Arrays.compare(partition.toBytes(), other.partition.toBytes());
    return order != 0 ? order : Integer.compare(number, other.number);
  }
}
