package io.fleetwatch.app.http;

import io.fleetwatch.app.service.Part;
import io.fleetwatch.app.service.Services;

// OWNER: readers
public final class ExchangeRoutes {
  private ExchangeRoutes() {}

  public static Part start(Services services) {
    return Part.NONE;
  }
}
