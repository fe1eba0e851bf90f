package io.weft.changelog;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some slices of one phase. The coordinator's state is the current phase, with the slices that no
 * reader has.
 *
 * @param number 0 until the log has been started
 * @param last whether the log has ended
 * @param unreadable why the checkpoint's phase is not known, if this only stands in for it
 */
record Phase<P>(int number, boolean last, List<Slice<P>> slices, @Nullable IOException unreadable) {
  Phase(int number, boolean last, List<Slice<P>> slices) {
    this(number, last, slices, null);
  }
}
