package io.weft.bench;

import io.weft.cli.local.Feed;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.core.io.InputStatus;

/** The heap that Weft's lookup holds in four slots of one TaskManager, beside that in one. */
final class SlotsLookup extends LookupWorkload {
  private static final String ONE_SLOT = "one slot";
  private static final Figure HELD = Figure.reading("heap held", Figure::bytes);

  SlotsLookup(Settings settings) {
    super(settings, 1, LakeTable.Layout.COMPACTED);
  }

  @Override
  String subject() {
    return "Lookup in one slot and in four";
  }

  @Override
  public List<Contender> contenders() {
    return List.of(inSlots("weft-1-slot", ONE_SLOT, 1), inSlots("weft-4-slots", Contender.WEFT, 4));
  }

  private Contender inSlots(String name, String side, int slots) {
    return new Contender(
        name,
        side,
        arena -> {
          arena.session().set("parallelism.default", String.valueOf(slots));
          return weft(arena);
        });
  }

  /** Keeps every subtask open after its last probe, until the last of them has weighed the heap. */
  @Override
  Feed feed(Arena arena, int sent) {
    Feed probes = super.feed(arena, sent);
    double before = Footprint.settledHeap();
    Set<Integer> waiting = ConcurrentHashMap.newKeySet();
    CompletableFuture<Boolean> weighed = new CompletableFuture<>();
    return (subtask, parallelism) -> {
      Feed.Reader reader = probes.open(subtask, parallelism);
      return out -> {
        InputStatus status = reader.poll(out);
        if (status != InputStatus.END_OF_INPUT || weighed.isDone()) {
          return status;
        }
        if (waiting.add(subtask) && waiting.size() == parallelism) {
          arena.note(HELD, Footprint.settledHeap() - before);
          weighed.complete(true);
        }
        return InputStatus.NOTHING_AVAILABLE;
      };
    };
  }

  /** It runs Weft's defaults only. */
  @Override
  public Set<Api> apis() {
    return Set.of(Api.SQL);
  }

  @Override
  public boolean hasCacheModes() {
    return false;
  }

  @Override
  public List<Figure> figures() {
    return List.of(HELD);
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.atMost(HELD, ONE_SLOT, 1.1));
  }
}
