package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.probe.Auditor.Phase;
import io.fleetwatch.schemas.audit.ViolationKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Passes on the answers that were given beside others. A sampled one that breaks its settings is
 * held back until the same settings have had more chances to fail alone. Safe for many threads.
 */
final class MixedEvidence {
  private static final int MAX_HELD = 256;
  private static final int MAX_SIGHTINGS = 6;
  private static final int RETRIALS = 6;

  /** A request with a violation, and those that were in flight with it. */
  record Sighting(Wave wave, int victim) {
    Question question() {
      return wave.questions().get(victim);
    }
  }

  private record Held(Sighting sighting, Answer answer) {}

  private final Caller caller;
  private final Auditor auditor;
  private final List<Held> held = new ArrayList<>();
  private final List<Sighting> sightings = new ArrayList<>();
  private int taken;

  MixedEvidence(Caller caller, Auditor auditor) {
    this.caller = caller;
    this.auditor = auditor;
  }

  synchronized void add(Sighting sighting, Answer answer) {
    Set<ViolationKind> kinds = caller.violations(answer);
    boolean beyondDoubt =
        sighting.question().isGreedy() || kinds.contains(ViolationKind.DEGENERATE);
    if (kinds.isEmpty() || beyondDoubt || held.size() == MAX_HELD) {
      record(sighting, answer);
    } else {
      held.add(new Held(sighting, answer));
    }
  }

  /** Records what was held back, but for settings that turn out to fail alone as well. */
  synchronized void settle(SoloTrials solo) throws InterruptedException {
    boolean leakIsShown = !sightings.isEmpty();
    Map<Map<String, Object>, List<Held>> bySettings = new LinkedHashMap<>();
    held.forEach(
        one ->
            bySettings
                .computeIfAbsent(one.sighting().question().settings(), key -> new ArrayList<>())
                .add(one));
    held.clear();
    for (List<Held> alike : bySettings.values()) {
      if (leakIsShown || !failsAlone(alike, solo)) {
        alike.forEach(one -> record(one.sighting(), one.answer()));
      }
    }
  }

  /** The violations since the last call, of the first few. */
  synchronized List<Sighting> takeSightings() {
    List<Sighting> fresh = List.copyOf(sightings.subList(taken, sightings.size()));
    taken = sightings.size();
    return fresh;
  }

  private boolean failsAlone(List<Held> alike, SoloTrials solo) throws InterruptedException {
    for (int n = 0; n < RETRIALS; n++) {
      if (solo.showsIgnored(caller.ask(alike.get(n % alike.size()).sighting().question()))) {
        return true;
      }
    }
    return false;
  }

  private void record(Sighting sighting, Answer answer) {
    answer.batches().forEach(batch -> auditor.record(Phase.MIXED, batch));
    if (sightings.size() < MAX_SIGHTINGS && caller.accused(answer)) {
      sightings.add(sighting);
    }
  }
}
