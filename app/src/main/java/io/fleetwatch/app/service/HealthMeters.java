package io.fleetwatch.app.service;

import io.fleetwatch.app.metrics.ConsumerLag;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import java.util.Set;

/** The meters that describe an instance rather than what it finds. */
final class HealthMeters {
  /** Their names break Prometheus's conventions, and {@code process.cpu.usage} says enough. */
  private static final Set<String> MISNAMED = Set.of("system.cpu.count", "process.cpu.time");

  private HealthMeters() {}

  /** Called once for every instance, whatever its roles. */
  static Part ofProcess(Services services) {
    MeterRegistry meters = services.meters();
    meters.config().meterFilter(MeterFilter.deny(id -> MISNAMED.contains(id.getName())));
    new JvmMemoryMetrics().bindTo(meters);
    new JvmThreadMetrics().bindTo(meters);
    new ProcessorMetrics().bindTo(meters);
    new FileDescriptorMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    JvmGcMetrics collections = new JvmGcMetrics();
    collections.bindTo(meters);
    for (Role role : Role.values()) {
      Gauge.builder("fleetwatch.role", () -> services.roles().contains(role) ? 1 : 0)
          .description("1 for each role that this instance runs")
          .tag("role", role.word())
          .register(meters);
    }
    // A tap beside a model has no right to read offsets, and there may be hundreds of them.
    if (services.roles().equals(Set.of(Role.TAP))) {
      return collections::close;
    }
    ConsumerLag lag = new ConsumerLag(services.cluster(), meters);
    return () -> {
      lag.close();
      collections.close();
    };
  }
}
