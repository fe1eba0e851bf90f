package io.weft.changelog;

import java.util.List;

/**
 * Some slices of one phase. The coordinator's state is the current phase, with the slices that no
 * reader has.
 *
 * @param number 0 until the log has been started
 * @param last whether the log has ended
 */
record Phase<P>(int number, boolean last, List<Slice<P>> slices) {}
