package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.probe.Auditor.Phase;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.LogprobKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Sends each kind of sampled request alone. A setting that is broken with no neighbour beside it is
 * ignored, not leaked, so it is left out of the load, where it would look like a leak.
 */
final class SoloTrials {
  /** A penalty is sure to change a greedy reply of this many tokens. */
  private static final int ENOUGH_TO_REPEAT = 64;

  private final Caller caller;
  private final Auditor auditor;
  private final LoopCount loops;
  private final Set<String> ignored = new TreeSet<>();
  private final Set<String> refused = new TreeSet<>();

  SoloTrials(Caller caller, Auditor auditor, LoopCount loops) {
    this.caller = caller;
    this.auditor = auditor;
    this.loops = loops;
  }

  /** The neighbours that the server takes and serves lawfully, given a greedy question. */
  List<Neighbour> sift(List<Neighbour> candidates, Question greedy) throws InterruptedException {
    List<Neighbour> kept = new ArrayList<>();
    for (Neighbour neighbour : candidates) {
      Answer answer = caller.ask(greedy.with(neighbour.fields()));
      if (!answer.ok() && !caller.outOfTime()) {
        refused.add(neighbour.setting());
      } else if (answer.ok() && !showsIgnored(answer)) {
        kept.add(neighbour);
        loops.add(neighbour, answer);
        answer.batches().forEach(batch -> auditor.record(Phase.SOLO, batch));
      }
    }
    return kept;
  }

  /**
   * Looks for settings whose absence breaks no rule, and so shows only in a greedy request that
   * still takes the model's best token every time.
   */
  void findIdle(List<Neighbour> kept, Question greedy) throws InterruptedException {
    for (Neighbour neighbour : kept) {
      if (Set.of(Neighbour.PENALTIES, Neighbour.BIAS).contains(neighbour.setting())) {
        Answer answer =
            caller.ask(greedy.with(neighbour.fields()).with(Map.of(Question.TEMPERATURE, 0)));
        List<SpelledToken> tokens = SpelledToken.allIn(answer.body());
        if (tokens.size() >= ENOUGH_TO_REPEAT
            && answer.batches().get(0).getSampling().getLogprobs() != LogprobKind.PROCESSED
            && tokens.stream().allMatch(SpelledToken::beatsItsRivals)) {
          ignored.add(neighbour.setting());
        }
      }
    }
  }

  /** Whether an answer given alone breaks its own settings, which are then noted as ignored. */
  boolean showsIgnored(Answer alone) {
    Set<ViolationKind> kinds = caller.violations(alone);
    if (kinds.isEmpty() || kinds.contains(ViolationKind.DEGENERATE)) {
      return false;
    }
    for (ViolationKind kind : kinds) {
      boolean heat = kind == ViolationKind.HOT || kind == ViolationKind.COLLAPSED;
      ignored.add(heat ? Question.TEMPERATURE : Records.word(kind));
    }
    return true;
  }

  List<String> ignored() {
    return List.copyOf(ignored);
  }

  List<String> refused() {
    return List.copyOf(refused);
  }
}
