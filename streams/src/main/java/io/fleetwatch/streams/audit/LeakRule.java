package io.fleetwatch.streams.audit;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.state.LeakIncident;
import io.fleetwatch.schemas.state.LeakWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.Sighting;
import io.fleetwatch.schemas.state.Suspect;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** When a model's violations are an incident, when it is critical, and when it is over. */
record LeakRule(Symptom symptom, TokenAlertSettings settings) {
  private static final int MAX_SUSPECTS = 256;

  /** A leak that was still there would have shown about this many times in the clean tokens. */
  private static final int MISSED_CHANCES = 10;

  /** A replica silent for this long while others serve has been scaled in or replaced. */
  private static final Duration GONE = Duration.ofMinutes(10);

  private static final Duration RELAPSE = Duration.ofHours(1);
  private static final int MAX_DOUBLINGS = 6;

  static LeakWatch fresh() {
    LeakWatch watch = new LeakWatch();
    watch.setSightings(new ArrayList<>());
    return watch;
  }

  /** Takes in a live delta, at a time by the wall clock. */
  void observe(LeakWatch watch, ReplicaDelta delta, long now) {
    LeakEvidence found = symptom.in(delta);
    LeakIncident incident = watch.getIncident();
    if (incident == null && found != null) {
      incident = begin(watch, now);
    }
    if (incident == null) {
      return;
    }
    for (String neighbour : delta.getLateNeighbours()) {
      LeakEvidenceCollector.addNeighbour(incident.getEvidence().getNeighbours(), neighbour);
    }
    String replica = requireNonNullElse(delta.getReplica(), "");
    if (found != null && !incident.getSuspects().containsKey(replica)) {
      if (incident.getSuspects().size() < MAX_SUSPECTS) {
        incident.getSuspects().put(replica, new Suspect());
      } else {
        incident.setMoreSuspects(true);
      }
    }
    long time = Math.min(delta.getLatest(), delta.getReceived());
    incident.setSeen(Math.max(incident.getSeen(), time));
    Suspect suspect = incident.getSuspects().get(replica);
    if (suspect != null) {
      suspect.setSeen(Math.max(suspect.getSeen(), time));
      incident.setJudged(incident.getJudged() + judged(delta, incident));
    }
    if (found != null) {
      worsen(watch, incident, found, now);
      if (suspect != null) {
        suspect.setViolations(suspect.getViolations() + VerdictSums.sum(found.getKinds()));
        suspect.setClean(0);
      }
    } else {
      long clean = vouching(delta, incident);
      if (suspect != null) {
        suspect.setClean(suspect.getClean() + clean);
      }
      // Tokens that a slower partition delivers late say nothing about the time since.
      if (time >= incident.getEvidence().getLatest()) {
        incident.setClean(incident.getClean() + clean);
        incident.setExplained(incident.getExplained() + delta.getExplained());
      }
    }
  }

  /** Withdraws the claim that violations came without a neighbour. */
  static void doubtSolitude(LeakWatch watch) {
    LeakIncident incident = watch.getIncident();
    if (incident != null) {
      incident.getEvidence().setAlone(0);
    }
  }

  /** Ends the incident if the evidence says that it is over. Silence is no such evidence. */
  void review(LeakWatch watch, long now) {
    LeakIncident incident = watch.getIncident();
    if (incident == null
        || now - incident.getViolated()
            < settings.resolveAfter().toMillis() << watch.getRelapses()) {
      return;
    }
    if (isExplained(incident) || isClean(incident)) {
      watch.setIncident(null);
      watch.setResolved(now);
    }
  }

  /** How many clean tokens under load end an incident. A rare leak takes more to rule out. */
  long tokensToResolve(LeakIncident incident) {
    long between = incident.getJudgedWhileLeaking() / incident.getEvidence().getRecords();
    return Math.max(settings.resolveTokens(), MISSED_CHANCES * between);
  }

  private static LeakIncident begin(LeakWatch watch, long now) {
    boolean relapse = watch.getResolved() > 0 && now - watch.getResolved() < RELAPSE.toMillis();
    watch.setRelapses(relapse ? Math.min(watch.getRelapses() + 1, MAX_DOUBLINGS) : 0);
    LeakIncident incident = new LeakIncident();
    incident.setEvidence(LeakEvidenceCollector.none());
    incident.setSuspects(new HashMap<>());
    watch.setIncident(incident);
    return incident;
  }

  private void worsen(LeakWatch watch, LeakIncident incident, LeakEvidence found, long now) {
    LeakEvidenceCollector.add(incident.getEvidence(), found);
    incident.setJudgedWhileLeaking(incident.getJudged());
    incident.setClean(0);
    incident.setExplained(0);
    incident.setViolated(now);
    // No server default, declared or not, makes such output lawful.
    incident.setCritical(incident.getCritical() || symptom == Symptom.DEGENERATE);
    for (Sighting sighting : found.getSightings()) {
      LeakEvidenceCollector.addSighting(watch.getSightings(), sighting, settings.sightingsKept());
      if (!incident.getCritical() && isCritical(watch.getSightings(), sighting.getTime())) {
        incident.setCritical(true);
      }
    }
  }

  /** Whether enough exchanges fall in a window that includes a new one's time. */
  private boolean isCritical(List<Sighting> sightings, long time) {
    int others = settings.criticalExchanges() - 1;
    for (int i = others; i < sightings.size(); i++) {
      long first = sightings.get(i - others).getTime();
      long last = sightings.get(i).getTime();
      if (first <= time && time <= last && last - first <= settings.criticalWindow().toMillis()) {
        return true;
      }
    }
    return false;
  }

  /** Declaring a hidden penalty can make tokens unverifiable, so that clean ones never come. */
  private boolean isExplained(LeakIncident incident) {
    return !incident.getCritical()
        && !incident.getEvidence().getDeclared()
        && incident.getExplained() >= settings.resolveTokens();
  }

  /** Healthy replicas can't vouch for one that leaked, so each must bring its share or be gone. */
  private boolean isClean(LeakIncident incident) {
    long needed = tokensToResolve(incident);
    long share = needed / incident.getSuspects().size();
    return incident.getClean() >= needed
        && incident.getSuspects().values().stream()
            .allMatch(
                suspect ->
                    suspect.getClean() >= share
                        || incident.getSeen() - suspect.getSeen() >= GONE.toMillis());
  }

  /** Tokens that would have shown the fault if it were still there. */
  private long vouching(ReplicaDelta delta, LeakIncident incident) {
    return switch (symptom) {
      case GREEDY -> delta.getCleanUnderLoad();
      case SAMPLING -> passedBroken(delta.getPassedUnderLoad(), incident.getEvidence());
      case DEGENERATE -> {
        TokenCounts counts = delta.getCounts();
        yield counts.getClean() + counts.getSampledJudged();
      }
    };
  }

  /** Tokens in which the fault could have shown, whether or not it did. */
  private long judged(ReplicaDelta delta, LeakIncident incident) {
    TokenCounts counts = delta.getCounts();
    LeakEvidence found = symptom.in(delta);
    return switch (symptom) {
      case GREEDY -> VerdictSums.verified(counts);
      case SAMPLING -> {
        long passed = passedBroken(delta.getPassed(), incident.getEvidence());
        yield found == null
            ? passed
            : Math.max(passed, passedBroken(delta.getPassed(), found))
                + VerdictSums.sum(found.getKinds());
      }
      case DEGENERATE -> VerdictSums.reported(counts);
    };
  }

  /** One token can pass several rules, so this takes the rule that saw the most. */
  private static long passedBroken(Map<String, Long> passed, LeakEvidence broken) {
    return broken.getKinds().keySet().stream()
        .mapToLong(kind -> passed.getOrDefault(kind, 0L))
        .max()
        .orElse(0);
  }
}
