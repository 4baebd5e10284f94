package io.fleetwatch.app.notify;

import java.util.Map;

/** One JSON request to a receiver. */
record Message(String body, Map<String, String> headers) {
  Message(String body) {
    this(body, Map.of());
  }
}
