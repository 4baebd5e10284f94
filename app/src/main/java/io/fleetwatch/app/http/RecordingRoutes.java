package io.fleetwatch.app.http;

import io.fleetwatch.app.service.Part;
import io.fleetwatch.app.service.Services;

// OWNER: recordings
public final class RecordingRoutes {
  private RecordingRoutes() {}

  public static Part start(Services services) {
    return Part.NONE;
  }
}
