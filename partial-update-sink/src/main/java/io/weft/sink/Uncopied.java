package io.weft.sink;

import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.sink.StreamRecordTimestampInserter;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcer;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * Spares an insert's rows Flink's copies between chained operators.
 *
 * <p>The planner pads each row with NULL to the table's width. Without object reuse, Flink then
 * copies all those columns for every operator, which costs far more than patching a narrow group. A
 * copy guards against an operator that keeps or changes its input. It is made by the serializer of
 * that operator's own input, so the operators that do neither get one that makes none.
 */
final class Uncopied {
  private Uncopied() {}

  /** The same rows, for one operator of their parallelism that neither keeps nor changes them. */
  static DataStream<RowData> of(DataStream<RowData> rows) {
    return new DataStream<>(rows.getExecutionEnvironment(), of(rows.getTransformation()));
  }

  private static Transformation<RowData> of(Transformation<RowData> rows) {
    // A union or a shuffle has inputs of any parallelism, which cannot be forwarded.
    if (!(rows instanceof OneInputTransformation<?, RowData> step)
        || !(rows.getOutputType() instanceof InternalTypeInfo<RowData> type)) {
      return rows;
    }
    Transformation<RowData> forward =
        new PartitionTransformation<>(
            isSinksOwn(step) ? rebuilt(step) : step, new ForwardPartitioner<>());
    forward.setOutputType(new Type(type.toRowType()));
    forward.setParallelism(rows.getParallelism(), rows.isParallelismConfigured());
    return forward;
  }

  /** Whether the planner made it for this insert alone, and it only looks at each row. */
  static boolean isSinksOwn(OneInputTransformation<?, ?> step) {
    return step.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
        && (factory.getOperator() instanceof ConstraintEnforcer
            || factory.getOperator() instanceof StreamRecordTimestampInserter)
        && step.getParallelism() == step.getInputs().get(0).getParallelism();
  }

  /** A transformation's input is final. The original is left with no consumer, and never runs. */
  @SuppressWarnings("unchecked") // Both operators take rows.
  private static Transformation<RowData> rebuilt(OneInputTransformation<?, RowData> step) {
    Transformation<RowData> rebuilt =
        new OneInputTransformation<>(
            of((Transformation<RowData>) step.getInputs().get(0)),
            step.getName(),
            step.getOperatorFactory(),
            step.getOutputType(),
            step.getParallelism(),
            step.isParallelismConfigured());
    Optional.ofNullable(step.getDescription()).ifPresent(rebuilt::setDescription);
    Optional.ofNullable(step.getUid()).ifPresent(rebuilt::setUid);
    return rebuilt;
  }

  private static final class Type extends GenericTypeInfo<RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType type;

    Type(RowType type) {
      super(RowData.class);
      this.type = type;
    }

    @Override
    public TypeSerializer<RowData> createSerializer(SerializerConfig config) {
      return new Serializer(type);
    }
  }

  /** Reads what the producer's serializer writes, should the two operators not be chained. */
  private static final class Serializer extends RowDataSerializer {
    private static final long serialVersionUID = 1L;

    private final RowType type;

    Serializer(RowType type) {
      super(type);
      this.type = type;
    }

    @Override
    public TypeSerializer<RowData> duplicate() {
      return new Serializer(type);
    }

    @Override
    public RowData copy(RowData row) {
      return row;
    }
  }
}
