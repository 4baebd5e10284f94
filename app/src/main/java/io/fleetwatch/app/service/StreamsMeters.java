package io.fleetwatch.app.service;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
import org.apache.kafka.streams.KafkaStreams.State;

/** The meters of one Streams application, which outlast its restarts. */
final class StreamsMeters {
  private final Counter failedThreads;
  private volatile State current = State.CREATED;

  StreamsMeters(String application, MeterRegistry meters) {
    for (State state : State.values()) {
      Gauge.builder("fleetwatch.streams.state", () -> current == state ? 1 : 0)
          .description("1 for the state that a Streams application is in on this instance")
          .tags("application", application, "state", state.name().toLowerCase(Locale.ROOT))
          .register(meters);
    }
    this.failedThreads =
        Counter.builder("fleetwatch.streams.failures")
            .description("Stream threads that failed, each aborting its transaction")
            .tag("application", application)
            .register(meters);
  }

  void show(State state) {
    current = state;
  }

  void countFailedThread() {
    failedThreads.increment();
  }
}
