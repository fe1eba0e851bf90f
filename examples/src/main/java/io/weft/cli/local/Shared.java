package io.weft.cli.local;

import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Lets a task reach an object of this process, which a job graph would otherwise have to copy. */
final class Shared<T> implements Serializable {
  private static final long serialVersionUID = 1;
  private static final Map<UUID, Object> OBJECTS = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  Shared(T object) {
    OBJECTS.put(id, object);
  }

  @SuppressWarnings("unchecked") // Only the constructor stores under this id.
  T get() {
    return (T) Objects.requireNonNull(OBJECTS.get(id), "The table's session has been closed.");
  }

  void release() {
    OBJECTS.remove(id);
  }
}
