package io.weft.changelog;

import java.util.function.BiConsumer;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns a table's changelog into that of a view which hides some rows and columns.
 *
 * <p>The input is a sequence of <em>images</em>: what the view shows of a changed row, or null if
 * it hides the row. An update's {@code -U} must come directly before its {@code +U}. An update that
 * leaves the image as it was yields nothing, and one that hides or reveals the row yields {@code
 * -D} or {@code +I}. The output depends on the input alone, so a reader can resume by counting it.
 *
 * @param <R> an image, whose {@code equals} compares values and ignores the kind of change
 */
public final class Transitions<R> {

  private final BiConsumer<RowKind, R> output;
  private @Nullable R before;

  public Transitions(BiConsumer<RowKind, R> output) {
    this.output = output;
  }

  /** Takes the next change. The image is kept, so the caller must not reuse it. */
  public void accept(RowKind kind, @Nullable R image) {
    switch (kind) {
      case UPDATE_AFTER -> move(image);
      case UPDATE_BEFORE -> {
        finish();
        before = image;
      }
      case INSERT, DELETE -> {
        finish();
        if (image != null) {
          output.accept(kind, image);
        }
      }
    }
  }

  /** Ends the input: a {@code -U} that still waits for its {@code +U} becomes a {@code -D}. */
  public void finish() {
    move(null);
  }

  private void move(@Nullable R after) {
    R from = before;
    before = null;
    if (from == null) {
      if (after != null) {
        output.accept(RowKind.INSERT, after);
      }
    } else if (after == null) {
      output.accept(RowKind.DELETE, from);
    } else if (!from.equals(after)) {
      output.accept(RowKind.UPDATE_BEFORE, from);
      output.accept(RowKind.UPDATE_AFTER, after);
    }
  }
}
