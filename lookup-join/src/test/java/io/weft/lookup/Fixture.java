package io.weft.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.feed.Shard;
import io.weft.core.store.Allowance;
import io.weft.core.store.Host;
import io.weft.core.store.Limits;
import io.weft.lookup.History.Item;
import io.weft.lookup.cache.CacheMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;

/** A table, and lookups in it on one TaskManager. Closing it checks that nothing is left. */
final class Fixture implements AutoCloseable {
  final History table = new History();
  final Path directory = Files.createTempDirectory("weft-test");
  private final List<Lookup> lookups = new CopyOnWriteArrayList<>();
  private final AtomicLong skippedMillis = new AtomicLong();

  Fixture() throws IOException {}

  /** Options are given as key, value, key, value. */
  LookupSpec plan(int column, boolean shuffled, String... options) {
    Map<String, String> all = new HashMap<>(Map.of("weft.refresh-interval", "1 ms"));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    var policy = Policies.of(Configuration.fromMap(all), new Configuration(), CacheMode.AUTO, true);
    return new Dimension(table.ports(), table.reader(), policy, List.of(), filter -> false, null)
        .lookup(List.of(column), shuffled);
  }

  Lookup open(String... options) throws IOException {
    return open(plan(History.ID, false, options), Shard.WHOLE, "job");
  }

  Lookup open(LookupSpec spec, Shard subtask, String job) throws IOException {
    Host host = new Host(job, new Limits(null, null, null), List.of(directory), new Skipping());
    Lookup lookup = new Lookup(spec, subtask, host);
    lookups.add(lookup);
    return lookup;
  }

  void skip(Duration time) {
    skippedMillis.addAndGet(time.toMillis());
  }

  static List<Item> find(Lookup lookup, long key) throws IOException {
    return lookup.find(GenericRowData.of(key)).stream().map(Item::of).toList();
  }

  @Override
  public void close() throws IOException {
    lookups.forEach(Lookup::close);
    table.drop();
    assertThat(Allowance.memoryUsed()).isZero();
    assertThat(Allowance.diskUsed()).isZero();
    assertThat(Thread.getAllStackTraces().keySet()).noneMatch(t -> t.getName().startsWith("weft-"));
    Files.delete(directory);
  }

  private final class Skipping extends Clock {
    @Override
    public Instant instant() {
      return Instant.now().plusMillis(skippedMillis.get());
    }

    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      return this;
    }
  }
}
