package io.weft.paimon.sort;

import io.weft.core.library.Library;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.apache.paimon.compression.CompressOptions;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.memory.HeapMemorySegmentPool;
import org.apache.paimon.memory.MemoryOwner;
import org.apache.paimon.memory.MemoryPoolFactory;
import org.apache.paimon.memory.MemorySegmentPool;
import org.apache.paimon.mergetree.MergeTreeWriter;
import org.apache.paimon.mergetree.WriteBuffer;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.types.RowType;

/**
 * Paimon's pool of write memory, which also puts a {@link RadixBuffer} before each writer's own
 * buffer. It is the one object that Paimon shows every new writer to.
 */
public final class RadixBuffers extends MemoryPoolFactory {

  private final MemoryPoolFactory shared;
  private final RowType keyType;
  private final RowType valueType;

  /**
   * For a table with no {@code sequence.field}. Other keys than integers and text keep Paimon's.
   */
  public static MemoryPoolFactory over(MemoryPoolFactory shared, RowType key, RowType value) {
    return KeySort.canSort(key) ? new RadixBuffers(shared, key, value) : shared;
  }

  private RadixBuffers(MemoryPoolFactory shared, RowType keyType, RowType valueType) {
    super(new HeapMemorySegmentPool(/* maxMemory= */ 0, /* pageSize= */ 1));
    this.shared = shared;
    this.keyType = keyType;
    this.valueType = valueType;
  }

  @Override
  public void notifyNewOwner(MemoryOwner owner) {
    shared.notifyNewOwner(owner);
    if (!(owner instanceof MergeTreeWriter)) {
      return;
    }
    try {
      Method subPool =
          MemoryPoolFactory.class.getDeclaredMethod("createSubPool", MemoryOwner.class);
      subPool.setAccessible(true);
      var pool = (MemorySegmentPool) subPool.invoke(shared, owner);
      Spills spills =
          new Spills(
              field("writeBufferSpillable").getBoolean(owner)
                  ? (IOManager) field("ioManager").get(owner)
                  : null,
              (CompressOptions) field("sortCompression").get(owner),
              field("sortMaxFan").getInt(owner),
              (MemorySize) field("maxDiskSize").get(owner));
      Field buffer = field("writeBuffer");
      buffer.set(
          owner,
          new RadixBuffer(keyType, valueType, pool, spills, (WriteBuffer) buffer.get(owner)));
    } catch (ReflectiveOperationException e) {
      throw Library.PAIMON.mismatch(e);
    }
  }

  private static Field field(String name) {
    return Library.PAIMON.field(MergeTreeWriter.class, name);
  }

  @Override
  public MemoryPoolFactory addOwners(Iterable<MemoryOwner> owners) {
    shared.addOwners(owners);
    return this;
  }

  @Override
  public Iterable<MemoryOwner> memoryOwners() {
    return shared.memoryOwners();
  }

  @Override
  public long bufferPreemptCount() {
    return shared.bufferPreemptCount();
  }

  @Override
  public long usedBufferSize() {
    return shared.usedBufferSize();
  }

  @Override
  public long totalBufferSize() {
    return shared.totalBufferSize();
  }
}
