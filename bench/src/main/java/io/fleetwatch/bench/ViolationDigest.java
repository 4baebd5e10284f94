package io.fleetwatch.bench;

import io.fleetwatch.schemas.audit.Violation;
import java.util.List;

/** A set of violations, as a count and a sum of hashes, so that millions can be compared. */
final class ViolationDigest {
  private long count;
  private long digest;

  void add(String exchangeId, int position) {
    long hash = (exchangeId.hashCode() * 0x100000001b3L + position) * 0x9e3779b97f4a7c15L;
    digest += hash ^ (hash >>> 29);
    count++;
  }

  void add(String exchangeId, List<Violation> violations) {
    violations.forEach(violation -> add(exchangeId, violation.getPosition()));
  }

  long count() {
    return count;
  }

  /** Fails the run unless these are exactly the planted violations. */
  void mustEqual(ViolationDigest planted, Object contender) {
    if (count != planted.count || digest != planted.digest || count == 0) {
      throw new IllegalStateException(
          "%s found %d violations, which are not the %d that were planted"
              .formatted(contender, count, planted.count));
    }
  }
}
