package io.fleetwatch.app.service;

import java.util.List;

/**
 * The state of an instance, or of what one of its roles needs.
 *
 * @param waitingFor what keeps it from being ready, which includes whatever is down
 */
record Health(List<String> waitingFor, List<PartFailure> down) {
  boolean isReady() {
    return waitingFor.isEmpty();
  }
}
