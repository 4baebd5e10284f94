package io.fleetwatch.app.config;

import io.fleetwatch.streams.alerts.DeadLetterSettings;

/** The {@code alerts.dead_letters} block. */
public record HealthConfig(DeadLetterSettings deadLetters) {
  static HealthConfig read(Section root) {
    Section section = root.section("alerts").section("dead_letters");
    DeadLetterSettings usual = DeadLetterSettings.DEFAULT;
    return new HealthConfig(
        new DeadLetterSettings(
            section.integer("threshold", 1, Integer.MAX_VALUE).orElse(usual.threshold()),
            section.duration("resolve_after").orElse(usual.quiet())));
  }
}
