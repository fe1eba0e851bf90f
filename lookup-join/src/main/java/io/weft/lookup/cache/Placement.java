package io.weft.lookup.cache;

import io.weft.core.feed.Shard;
import io.weft.core.feed.TableCopier;
import io.weft.core.feed.TableTooLarge;
import io.weft.core.port.TableFeed;
import io.weft.core.store.Budget;
import io.weft.core.store.Room;
import java.io.IOException;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds a cache's tiers: the fastest that its mode allows and its budgets hold. The refresh
 * thread's own.
 */
final class Placement {
  private static final Logger LOG = LoggerFactory.getLogger(Placement.class);

  private final CacheSpec spec;
  private final TableCopier copier;
  private final Budget memory;
  private final Runnable hurry;
  private final LoadStats stats;
  private final Clock clock;

  /**
   * Whether the last tier may have missed a faster place only because its old version, or another
   * table's load, held the room at the time.
   */
  private boolean crowdedOut;

  /**
   * @param hurry has the next refresh begin now
   */
  Placement(CacheSpec spec, Shard shard, Room room, Runnable hurry, LoadStats stats, Clock clock) {
    this.spec = spec;
    this.copier = new TableCopier(spec.feed(), spec.layout(), shard, room);
    this.memory = room.memory();
    this.hurry = hurry;
    this.stats = stats;
    this.clock = clock;
  }

  /** The first tier, or one in the place of a replica that cannot go on. */
  Tier build(TableFeed.Cursor cursor, boolean replaces) throws IOException {
    if (!spec.policy().mode().replicates()) {
      return onDemand(cursor);
    }
    try {
      Replica replica = replica(cursor);
      crowdedOut = replica.isSpilled();
      return replica;
    } catch (TableTooLarge e) {
      if (spec.policy().mode() != CacheMode.AUTO
          || !spec.reader().findsBy(spec.layout().keyColumns())) {
        throw e;
      }
      LOG.warn("{} Until then its rows are read on demand, which is far slower.", e.getMessage());
      crowdedOut = replaces;
      return onDemand(cursor);
    }
  }

  /** Whether to try to {@link #improve} on a tier that is up to date. */
  boolean mayImprove(Tier current) {
    return mayMoveUp(current) || (current instanceof Replica replica && replica.becameWorn());
  }

  /** A fresh replica, or null if there is no room for one. */
  @Nullable Tier improve(TableFeed.Cursor cursor) throws IOException {
    LOG.info("Loading {} again, into less space or a faster place.", spec.feed().name());
    crowdedOut = false;
    try {
      return replica(cursor);
    } catch (TableTooLarge e) {
      LOG.info("{} stays as it is. {}", spec.feed().name(), e.getMessage());
      return null;
    }
  }

  /** Puts the room that the old tier has just left to use for the new one. */
  void settle(Tier tier) {
    if (mayMoveUp(tier)) {
      hurry.run();
    } else if (tier instanceof Replica replica) {
      replica.useSpareMemory();
    }
  }

  private boolean mayMoveUp(Tier current) {
    return crowdedOut && (!(current instanceof Replica replica) || replica.wouldFitInMemory());
  }

  private Replica replica(TableFeed.Cursor cursor) throws IOException {
    Replica replica = new Replica(spec, copier, memory, cursor.snapshot());
    stats.loadedSnapshot();
    return replica;
  }

  private Tier onDemand(TableFeed.Cursor cursor) throws IOException {
    PartialCache keys = new PartialCache(spec, cursor.latest(), hurry, memory, stats, clock);
    try {
      return spec.loadsSlices() ? new SlicedCache(spec, copier, memory, keys, stats, clock) : keys;
    } catch (IOException | RuntimeException | Error e) {
      keys.close();
      throw e;
    }
  }
}
