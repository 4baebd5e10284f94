package io.fleetwatch.app.config;

import io.fleetwatch.streams.audit.AuditSettings;
import io.fleetwatch.streams.audit.TokenAlertSettings;
import java.time.Duration;

/** The {@code audit} and {@code alerts.tokens} blocks. */
public record AuditConfig(AuditSettings settings) {
  private static final Duration DAY = Duration.ofDays(1);

  static AuditConfig read(Section root) {
    Section audit = root.section("audit");
    AuditSettings usual = AuditSettings.DEFAULTS;
    return new AuditConfig(
        new AuditSettings(
            audit.optional("window", AuditConfig::window).orElse(usual.window()),
            audit.duration("window_retention").orElse(usual.windowRetention()),
            audit.duration("idle_retention").orElse(usual.idleRetention()),
            audit.duration("repeat_retention").orElse(usual.repeatRetention()),
            audit.integer("max_deployments", 1, 10_000).orElse(usual.maxDeployments()),
            audit.integer("max_models", 1, 500).orElse(usual.maxModels()),
            audit.integer("max_replicas", 1, 1_000_000).orElse(usual.maxReplicas()),
            audit.integer("partitions", 1, 256).orElse(usual.partitions()),
            alerts(root.section("alerts").section("tokens"))));
  }

  private static TokenAlertSettings alerts(Section tokens) {
    TokenAlertSettings usual = TokenAlertSettings.DEFAULTS;
    int most = Integer.MAX_VALUE;
    return new TokenAlertSettings(
        tokens.integer("critical_exchanges", 1, 100).orElse(usual.criticalExchanges()),
        tokens.duration("critical_window").orElse(usual.criticalWindow()),
        tokens.integer("resolve_tokens", 1, most).orElse(usual.resolveTokens()),
        tokens.duration("resolve_after").orElse(usual.resolveAfter()),
        tokens.number("min_coverage", 0, 1).orElse(usual.minCoverage()),
        tokens.integer("coverage_tokens", 1, most).orElse(usual.coverageTokens()),
        tokens.duration("coverage_window").orElse(usual.coverageWindow()),
        tokens.duration("quiet_after").orElse(usual.quietAfter()),
        tokens.duration("max_age").orElse(usual.maxAge()),
        tokens.duration("update_every").orElse(usual.updateEvery()));
  }

  private static Duration window(String text) {
    Duration window = Durations.parse(text);
    if (window.isZero()
        || window.toMillis() % 1000 != 0
        || DAY.toMillis() % window.toMillis() != 0) {
      throw new IllegalArgumentException("must be whole seconds that divide a day, such as 10s");
    }
    return window;
  }
}
