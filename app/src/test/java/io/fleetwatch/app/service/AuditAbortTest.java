package io.fleetwatch.app.service;

import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.audit.AuditSettings;
import io.fleetwatch.streams.audit.TokenTopology;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import io.fleetwatch.testing.Scratch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;

/** The audit holds counts in memory, which only a real broker's aborts can put to the test. */
class AuditAbortTest {
  private static final int EXCHANGES = 600;
  private static final int ABORTS = 2;

  private final AtomicInteger violationsWritten = new AtomicInteger();
  private final AtomicInteger aborts = new AtomicInteger();

  @Test
  void abortedTransactionsNeitherLoseNorDoubleCounts() {
    try (Pipeline pipeline = Pipeline.start("", Role.WEB)) {
      for (int i = 0; i < EXCHANGES; i++) {
        var unused = pipeline.services().sink().send(Topics.TOKENS, exchange(i));
      }
      KafkaStreams streams = audit(pipeline);
      try {
        streams.start();
        Pipeline.eventually(
            () -> {
              TokenCounts all =
                  new TokenCounts(
                      9L * EXCHANGES, Map.of("greedy", 1L * EXCHANGES), Map.of(), 0L, 0L);
              assertThat(
                      sum(pipeline.latest(Topics.TOKEN_TOTALS).stream().map(TokenTotal::getCounts)))
                  .isEqualTo(all);
              assertThat(
                      sum(
                          pipeline.latest(Topics.TOKEN_WINDOWS).stream()
                              .map(TokenWindow::getCounts)))
                  .isEqualTo(all);
              assertThat(pipeline.all(Topics.VIOLATIONS))
                  .extracting(ViolationBatch::getExchangeId)
                  .hasSize(EXCHANGES)
                  .doesNotHaveDuplicates();
            });
        assertThat(aborts).hasValue(ABORTS);
      } finally {
        streams.close(Duration.ofSeconds(30));
      }
    }
  }

  private KafkaStreams audit(Pipeline pipeline) {
    Map<String, Object> properties =
        StreamsDefaults.of(pipeline.cluster().groupId("audit"), Scratch.folder(), 32 << 20);
    properties.putAll(pipeline.cluster().endpoints().kafka());
    // Many commits between two passes of the deltas, so that an abort finds counts in the store.
    properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1);
    properties.put("max.poll.records", 40);
    properties.put("session.timeout.ms", 6000);
    StreamsConfig config = new StreamsConfig(properties);
    Wire wire = failing(pipeline.cluster().wire());
    KafkaStreams streams =
        new KafkaStreams(TokenTopology.build(wire, AuditSettings.DEFAULTS, config), config);
    streams.setUncaughtExceptionHandler(failure -> REPLACE_THREAD);
    return streams;
  }

  /** Fails now and then while writing a violation, which is in the middle of a transaction. */
  private Wire failing(Wire wire) {
    return new Wire() {
      @Override
      public Topics topics() {
        return wire.topics();
      }

      @Override
      public <T extends SpecificRecord> Serde<T> serde(Topic<T> topic) {
        Serde<T> real = wire.serde(topic);
        return !topic.equals(Topics.VIOLATIONS)
            ? real
            : Serdes.serdeFrom(
                (name, value) -> {
                  if (violationsWritten.incrementAndGet() % 150 == 0 && aborts.get() < ABORTS) {
                    throw new IllegalStateException("Planned abort " + aborts.incrementAndGet());
                  }
                  return real.serializer().serialize(name, value);
                },
                real.deserializer());
      }
    };
  }

  private static TokenCounts sum(Stream<TokenCounts> counts) {
    TokenCounts sum = VerdictSums.none();
    counts.forEach(more -> VerdictSums.add(sum, more));
    return sum;
  }

  /** Nine clean tokens and a violation. Half the exchanges pass the store of repeats. */
  private static TokenBatch exchange(int number) {
    TokenBatch batch =
        TokenBatch.newBuilder()
            .setOrigin(number % 2 == 0 ? Origin.TAP : Origin.HTTP)
            .setExchangeId("e" + number)
            .setReplica("r" + number % 5)
            .setStartedAt(Instant.now())
            .setTime(Instant.now())
            .setSampling(Sampling.newBuilder().setGreedy(true).build())
            .setLogprobs(ByteBuffer.allocate(0))
            .setLists(ByteBuffer.allocate(0))
            .setAlternatives(ByteBuffer.allocate(0))
            .build();
    TokenColumns.Packer tokens = new TokenColumns.Packer();
    for (int i = 0; i < 10; i++) {
      tokens.add(i == 0 ? -2 : -1, -1, -2);
    }
    tokens.packInto(batch);
    return batch;
  }
}
