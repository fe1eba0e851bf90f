package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Strikes a rig with one fault after another, and checks the results after each. */
final class Campaign {
  private static final int TRIES = 3;

  private record Card(Fault fault, Pipeline target) {}

  private final Rig rig;
  private final Random random;
  private final Map<String, Integer> hits = new TreeMap<>();
  private int struck;
  private int misses;

  Campaign(Rig rig, long seed) {
    this.rig = rig;
    this.random = new Random(seed);
  }

  /**
   * Deals from a shuffled deck of the kinds whose names match, until this many have hit or time is
   * up. A kind that keeps missing is set aside, and fails the run at its end.
   */
  void run(int faults, String kinds, Instant end) throws Exception {
    List<Card> deck = new ArrayList<>();
    Set<Fault> missing = EnumSet.noneOf(Fault.class);
    while (hitCount() < faults && Instant.now().isBefore(end)) {
      if (deck.isEmpty()) {
        deck.addAll(newDeck(kinds));
        assertThat(deck)
            .as("kinds that match %s and hit", kinds)
            .anyMatch(card -> !missing.contains(card.fault));
      }
      Card card = deck.removeLast();
      if (!missing.contains(card.fault) && !tryToHit(card.fault, card.target)) {
        missing.add(card.fault);
      }
    }
    assertThat(missing).as("kinds that keep missing").isEmpty();
  }

  private List<Card> newDeck(String kinds) {
    List<Card> deck = new ArrayList<>();
    for (Fault fault : Fault.values()) {
      if (fault.name().matches(kinds) && (fault != Fault.FILL_SPILL_DISK || rig.spill.canFill())) {
        for (Pipeline target : rig.pipelines()) {
          deck.addAll(Collections.nCopies(fault.weightOn(target.store), new Card(fault, target)));
        }
      }
    }
    Collections.shuffle(deck, random);
    return deck;
  }

  /** Strikes until the fault has met what it is aimed at. */
  void hit(Fault fault, Store store) throws Exception {
    assertThat(tryToHit(fault, rig.on(store))).as("%s hits", fault).isTrue();
  }

  private boolean tryToHit(Fault fault, Pipeline target) throws Exception {
    String name = fault + " on " + target.store.name();
    Random choices = new Random(random.nextLong());
    for (int i = 0; i < TRIES; i++) {
      long start = System.nanoTime();
      System.out.printf("%d. %s%n", ++struck, name);
      boolean hit;
      try {
        hit = strike(fault, target, choices);
      } catch (Exception | AssertionError e) {
        throw new AssertionError(name + " was not survived. " + rig.keepEvidence(), e);
      }
      System.out.printf(
          "   %s, and all is right after %.1f s%n",
          hit ? "Hit" : "Missed", (System.nanoTime() - start) / 1e9);
      if (hit) {
        hits.merge(name, 1, Integer::sum);
        return true;
      }
      misses++;
    }
    return false;
  }

  private boolean strike(Fault fault, Pipeline target, Random choices) throws Exception {
    List<Pipeline> disturbed = fault.spreads() ? rig.pipelines() : List.of(target);
    for (Pipeline pipeline : disturbed) {
      pipeline.churn(100);
      pipeline.trade(500);
    }
    boolean hit = fault.action.apply(new Strike(rig, target, choices));
    target.store.release();
    rig.spill.free();
    for (Pipeline pipeline : disturbed) {
      pipeline.churn(100);
      pipeline.settle();
    }
    return hit;
  }

  private int hitCount() {
    return hits.values().stream().mapToInt(Integer::intValue).sum();
  }

  String summary() {
    StringBuilder text = new StringBuilder();
    hits.forEach((name, count) -> text.append("%4d  %s%n".formatted(count, name)));
    return text
        + "%4d  hit, and %d more missed".formatted(hitCount(), misses)
        + (rig.spill.canFill()
            ? ""
            : "\nThe spill disk was never filled: this user cannot mount a tmpfs.");
  }
}
