package io.fleetwatch.schemas.merge;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.state.Fact;
import java.util.Comparator;

/** Orders the versions of one bucket, activity or alarm transition. The greatest stands. */
public final class Versions {
  /** After the time of reading, the tie-breaks are arbitrary but the same everywhere. */
  private static final Comparator<Fact> ORDER =
      Comparator.comparing(Fact::getObservedAt)
          .thenComparing(Versions::isFinished)
          .thenComparing(Comparator.naturalOrder());

  private Versions() {}

  public static boolean replaces(Fact fresh, Fact known) {
    return ORDER.compare(fresh, known) > 0;
  }

  private static boolean isFinished(Fact fact) {
    return fact.getBody() instanceof Activity activity
        && activity.getStatus() != ActivityStatus.PENDING
        && activity.getStatus() != ActivityStatus.IN_PROGRESS;
  }
}
