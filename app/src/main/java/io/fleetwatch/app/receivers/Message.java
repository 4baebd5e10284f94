package io.fleetwatch.app.receivers;

import java.util.Map;

/** One JSON request to a receiver. */
public record Message(String body, Map<String, String> headers) {
  Message(String body) {
    this(body, Map.of());
  }
}
