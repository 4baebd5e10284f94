package io.fleetwatch.testing;

import java.time.Duration;

/** How long a test waits for something that must happen. Only a failing test waits it out. */
public final class Patience {
  public static final Duration LIMIT = Duration.ofSeconds(150);

  private Patience() {}
}
