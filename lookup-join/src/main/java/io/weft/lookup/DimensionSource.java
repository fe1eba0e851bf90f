package io.weft.lookup;

/** A table source whose lookups are Weft's. */
public interface DimensionSource {
  /** The table under the projection and filters that have been pushed into this source. */
  Dimension dimension();
}
