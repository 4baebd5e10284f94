package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.probe.MixedEvidence.Sighting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Names a leak by experiment. It drops requests, shortens prompts and gives neighbours the victim's
 * own settings, for as long as the violation repeats. What still differs is what leaks.
 */
final class LeakShrinker {
  /** Order of arrival is never quite certain, so one quiet wave clears nothing. */
  private static final int TRIES = 3;

  /** They change how a reply is spelled or how long it is, and not how its tokens are drawn. */
  private static final Set<String> NOT_SAMPLING = Set.of(Dialect.SPELL_IDS, Dialect.IGNORE_EOS);

  private final Caller caller;
  private Wave wave;
  private int victim;

  LeakShrinker(Caller caller, Sighting sighting) {
    this.caller = caller;
    this.wave = sighting.wave();
    this.victim = sighting.victim();
  }

  /** Empty if the violation does not repeat. */
  Optional<Leak> shrink() throws InterruptedException {
    if (!everHits(wave)) {
      return Optional.empty();
    }
    while (!wave.halved().equals(wave) && alwaysHits(wave.halved(), victim)) {
      wave = wave.halved();
    }
    for (int i = wave.questions().size() - 1; i >= 0; i--) {
      int moved = i < victim ? victim - 1 : victim;
      if (i != victim && alwaysHits(wave.without(i), moved)) {
        wave = wave.without(i);
        victim = moved;
      }
    }
    List<Leak.Source> sources = new ArrayList<>();
    for (int i = 0; i < wave.questions().size(); i++) {
      sources.addAll(needed(i));
    }
    int repeats = 0;
    for (int n = 0; n < TRIES; n++) {
      repeats += hits(wave, victim) ? 1 : 0;
    }
    // An experiment that the time limit cut short would have blamed its setting.
    return Optional.of(
        new Leak(wave, victim, caller.outOfTime() ? List.of() : sources, repeats, TRIES));
  }

  /** Makes one neighbour as like the victim as the leak allows, and returns what must differ. */
  private List<Leak.Source> needed(int index) throws InterruptedException {
    Question own = wave.questions().get(victim);
    Question neighbour = wave.questions().get(index);
    // The temperature goes last, so it is the one that is named if a whole row of settings leaks.
    List<String> fields =
        neighbour.settings().keySet().stream()
            .filter(
                field ->
                    !NOT_SAMPLING.contains(field) && !like(neighbour, own, field).equals(neighbour))
            .sorted(
                Comparator.comparing((String field) -> field.equals(Question.TEMPERATURE))
                    .thenComparing(field -> field))
            .toList();
    Question twin = neighbour;
    for (String field : fields) {
      twin = like(twin, own, field);
    }
    if (fields.isEmpty() || (fields.size() > 1 && keeps(index, twin))) {
      return List.of();
    }
    List<Leak.Source> sources = new ArrayList<>();
    for (String field : fields) {
      if (!keeps(index, like(wave.questions().get(index), own, field))) {
        sources.add(new Leak.Source(index, field, neighbour.settings().getOrDefault(field, "")));
      }
    }
    return sources;
  }

  private static Question like(Question neighbour, Question victim, String field) {
    Object value = victim.settings().get(field);
    return value == null ? neighbour.without(field) : neighbour.with(Map.of(field, value));
  }

  /** Replaces a question if the violation repeats even so. */
  private boolean keeps(int index, Question changed) throws InterruptedException {
    boolean repeats = everHits(wave.with(index, changed));
    wave = repeats ? wave.with(index, changed) : wave;
    return repeats;
  }

  private boolean everHits(Wave candidate) throws InterruptedException {
    for (int n = 0; n < TRIES; n++) {
      if (hits(candidate, victim)) {
        return true;
      }
    }
    return false;
  }

  /** A smaller wave is taken only if it is dependable, since later experiments rest on it. */
  private boolean alwaysHits(Wave candidate, int index) throws InterruptedException {
    for (int n = 0; n < TRIES; n++) {
      if (!hits(candidate, index)) {
        return false;
      }
    }
    return true;
  }

  private boolean hits(Wave candidate, int index) throws InterruptedException {
    return !caller.outOfTime() && caller.accused(candidate.send(caller).get(index));
  }
}
