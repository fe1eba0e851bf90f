package io.weft.lookup;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.DynamicTableFactory;

/**
 * Refuses a job in which the planner has taken two lookup joins for one, because they differ only
 * in their OPTIONS hints (FLINK-40678).
 *
 * <p>The planner works on a statement in two rounds. In the first it asks every join's source for a
 * provider, and in the second it makes functions for the joins that it has kept. It never says that
 * it is done, so the two are compared when a function is serialized for submission.
 */
final class MergedJoins {
  /** The planner sets it anew for each round, and removes it after the last. */
  private static final ConfigOption<Long> ROUND =
      ConfigOptions.key("__table.query-start.epoch-time__").longType().noDefaultValue();

  /** By a session's configuration. Guarded by itself, as is all that it holds. */
  private static final Map<ReadableConfig, MergedJoins> SESSIONS = new WeakHashMap<>();

  /** Those of the last two rounds, and any that lost a join: a job can hold several statements. */
  private final List<Uses> uses = new ArrayList<>();

  private long round;
  private long before;

  private MergedJoins() {}

  /** The options with which one round looks up in one table. */
  private record Uses(
      UUID id,
      long round,
      String table,
      Set<Map<String, String>> planned,
      Set<Map<String, String>> kept) {
    boolean lostAJoin() {
      return !kept.isEmpty() && kept.size() < planned.size();
    }
  }

  /** Notes a planned join. Call the result for each function that is made for it. */
  static Supplier<Guard> watch(DynamicTableFactory.Context declared) {

    ReadableConfig config = declared.getConfiguration();
    String table = declared.getObjectIdentifier().asSummaryString();
    Map<String, String> options = new HashMap<>(declared.getCatalogTable().getOptions());
    synchronized (SESSIONS) {
      MergedJoins session = SESSIONS.computeIfAbsent(config, _ -> new MergedJoins());
      session.plan(roundOf(config).orElse(-1L), table, options);
      return () -> session.keep(table, options);
    }
  }

  /**
   * The planner also copies it into the configuration beneath the session's, and leaves it there.
   */
  private static Optional<Long> roundOf(ReadableConfig config) {
    return (config instanceof TableConfig session ? session.getConfiguration() : config)
        .getOptional(ROUND);
  }

  private void plan(long now, String table, Map<String, String> options) {
    if (now != round) {
      before = round;
      round = now;
      uses.removeIf(old -> old.round != before && !old.lostAJoin());
    }
    if (uses.stream().noneMatch(use -> use.round == now && use.table.equals(table))) {
      uses.add(new Uses(UUID.randomUUID(), now, table, new HashSet<>(), new HashSet<>()));
    }
    uses.stream()
        .filter(use -> use.round == now && use.table.equals(table))
        .forEach(use -> use.planned.add(options));
  }

  private Guard keep(String table, Map<String, String> options) {
    synchronized (SESSIONS) {
      List<Uses> own =
          uses.stream()
              .filter(use ->
                  (use.round == round || use.round == before)
                      && use.table.equals(table)
                      && use.planned.contains(options))
              .toList();
      own.forEach(use -> use.kept.add(options));
      return new Guard(own.stream().map(Uses::id).toList());
    }
  }

  /** Goes with a function, and with the copies that the planner makes of it. */
  static final class Guard implements Serializable {
    private static final long serialVersionUID = 1L;

    private final List<UUID> ids;

    private Guard(List<UUID> ids) {
      this.ids = ids;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      synchronized (SESSIONS) {
        SESSIONS.forEach((config, session) -> session.uses.forEach(use -> check(use, config)));
      }
      out.defaultWriteObject();
    }

    private void check(Uses use, ReadableConfig config) {
      if (ids.contains(use.id) && use.lostAJoin() && roundOf(config).isEmpty()) {
        throw new ValidationException(
            "Cannot look up in "
                + use.table
                + " with different OPTIONS hints in joins that are otherwise the same: Flink would answer"
                + " both with one of them (FLINK-40678). Give the joins different conditions or columns, or declare the table twice.");
      }
    }
  }
}
