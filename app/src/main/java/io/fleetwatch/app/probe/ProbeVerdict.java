package io.fleetwatch.app.probe;

import java.util.Locale;

/** What a probe says of a target, from best to worst. */
public enum ProbeVerdict {
  PASS,
  INCONCLUSIVE,
  FAIL;

  public ProbeVerdict orWorse(ProbeVerdict other) {
    return compareTo(other) >= 0 ? this : other;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
