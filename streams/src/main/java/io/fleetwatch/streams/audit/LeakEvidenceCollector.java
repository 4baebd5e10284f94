package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.state.Sighting;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;

/** Gathers what is known about violations, in bounded space. */
final class LeakEvidenceCollector {
  private static final int MAX_FINGERPRINTS = 3;
  private static final int MAX_NEIGHBOURS = 8;

  private LeakEvidenceCollector() {}

  static LeakEvidence none() {
    LeakEvidence evidence = new LeakEvidence();
    evidence.setKinds(new HashMap<>());
    evidence.setExample("");
    evidence.setFingerprints(new ArrayList<>());
    evidence.setSightings(new ArrayList<>());
    evidence.setNeighbours(new ArrayList<>());
    evidence.setFit(List.of());
    return evidence;
  }

  /** Adds all but the sightings, which outlive an incident. */
  static void add(LeakEvidence to, LeakEvidence more) {
    VerdictSums.add(to.getKinds(), more.getKinds());
    to.setRecords(to.getRecords() + more.getRecords());
    to.setAlone(to.getAlone() + more.getAlone());
    to.setProbed(to.getProbed() + more.getProbed());
    if (more.getLatest() >= to.getLatest()) {
      to.setLatest(more.getLatest());
      to.setExample(more.getExample());
      to.setDeclared(more.getDeclared());
    }
    more.getFingerprints().forEach(fingerprint -> addFingerprint(to, fingerprint));
    more.getNeighbours().forEach(neighbour -> addNeighbour(to.getNeighbours(), neighbour));
    if (!more.getFit().isEmpty()) {
      TemperatureEstimator both = estimator(to);
      both.add(more.getFit());
      to.setFit(both.sums());
    }
  }

  static TemperatureEstimator estimator(LeakEvidence evidence) {
    TemperatureEstimator estimator = new TemperatureEstimator();
    estimator.add(evidence.getFit());
    return estimator;
  }

  static void addFingerprint(LeakEvidence to, String fingerprint) {
    addIfNew(to.getFingerprints(), fingerprint, MAX_FINGERPRINTS);
  }

  static void addNeighbour(List<String> to, String settings) {
    addIfNew(to, settings, MAX_NEIGHBOURS);
  }

  /** Keeps the latest sighting of each of the latest exchanges, oldest first. */
  static void addSighting(List<Sighting> to, Sighting sighting, int kept) {
    Sighting known = null;
    for (Sighting other : to) {
      known = other.getExchange() == sighting.getExchange() ? other : known;
    }
    if (known == null) {
      to.add(sighting);
    } else {
      known.setTime(Math.max(known.getTime(), sighting.getTime()));
    }
    to.sort(Comparator.comparingLong(Sighting::getTime));
    while (to.size() > kept) {
      to.remove(0);
    }
  }

  /** FNV-1a. {@link String#hashCode} would take ids as plain as "Aa" and "BB" for one exchange. */
  static Sighting sighting(String exchangeId, long time) {
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < exchangeId.length(); i++) {
      hash = (hash ^ exchangeId.charAt(i)) * 0x100000001b3L;
    }
    return new Sighting(hash, time);
  }

  private static void addIfNew(List<String> list, String value, int limit) {
    if (list.size() < limit && !list.contains(value)) {
      list.add(value);
    }
  }
}
