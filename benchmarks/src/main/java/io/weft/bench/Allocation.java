package io.weft.bench;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** The JVM's count of the heap that its threads have allocated, those that have ended included. */
final class Allocation {
  private Allocation() {}

  /** NaN on a JVM that keeps no such total. */
  static double bytes() {
    try {
      ObjectName threads = new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME);
      Object total =
          ManagementFactory.getPlatformMBeanServer()
              .getAttribute(threads, "TotalThreadAllocatedBytes");
      return ((Number) total).doubleValue();
    } catch (JMException notCounted) {
      return Double.NaN;
    }
  }
}
