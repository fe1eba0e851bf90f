package io.weft.core.library;

import java.lang.reflect.Field;
import org.apache.flink.table.api.ValidationException;

/** A library whose internals Weft relies on, and which must so be of the one release it knows. */
public enum Library {
  FLINK("Flink", "2.2"),
  PAIMON("Paimon", "2.1");

  private final String title;
  private final String release;

  Library(String title, String release) {
    this.title = title;
    this.release = release;
  }

  /** Refuses a version that is not of the release. Its patches and vendors' builds pass. */
  public void require(String version) {
    if (!version.equals(release)
        && !version.startsWith(release + ".")
        && !version.startsWith(release + "-")) {
      throw new ValidationException(
          "Cannot run on %s %s: this Weft is built for its internals in release %s. Use %1$s %3$s."
              .formatted(title, version, release));
    }
  }

  /** A private field of one of the library's classes, made accessible. */
  public Field field(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw mismatch(e);
    }
  }

  /** The error for a member that is not as Weft knows it. */
  public LinkageError mismatch(ReflectiveOperationException cause) {
    return new LinkageError(
        "Cannot run on this build of %s: its internals differ (%s). Use Apache %1$s %3$s."
            .formatted(title, cause, release),
        cause);
  }
}
