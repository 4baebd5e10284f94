package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenCheck;
import io.fleetwatch.streams.audit.AuditSettings;
import io.fleetwatch.streams.audit.TokenTopology;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Produced;

/** The applications that read tokens. All but Flink run on Streams with the same settings. */
enum Contender {
  FLEETWATCH,
  NOOP_STREAMS,
  /**
   * Decodes, checks and judges each record, and keeps nothing: the most that the audit could do.
   */
  RULES_ONLY,
  PASSTHROUGH,
  RECORD_PER_TOKEN,
  FLINK;

  static final String COPIES = "copies";

  String input(Installation site) {
    return this == RECORD_PER_TOKEN
        ? site.extra(RecordPerToken.TOKENS)
        : new Topics(site.prefix()).name(Topics.TOKENS);
  }

  /** This contender's samples, which it adds to the map if they are missing. */
  Samples in(Map<Contender, Samples> samples) {
    return samples.computeIfAbsent(this, unused -> new Samples());
  }

  Topology topology(Installation site, StreamsConfig config) {
    Wire wire = site.wire();
    String input = input(site);
    StreamsBuilder builder = new StreamsBuilder();
    switch (this) {
      case FLEETWATCH -> {
        return TokenTopology.build(wire, AuditSettings.DEFAULTS, config);
      }
      case NOOP_STREAMS -> Intake.source(builder, wire, Topics.TOKENS).foreach((key, value) -> {});
      case RULES_ONLY -> {
        Deserializer<TokenBatch> records = wire.serde(Topics.TOKENS).deserializer();
        SequenceJudge judge = new SequenceJudge();
        Intake.source(builder, wire, Topics.TOKENS)
            .mapValues(bytes -> records.deserialize(input, bytes))
            .filter((key, batch) -> TokenCheck.fault(batch).isEmpty())
            .foreach((key, batch) -> judge.judge(batch));
      }
      case PASSTHROUGH ->
          Intake.source(builder, wire, Topics.TOKENS)
              .to(site.extra(COPIES), Produced.with(Serdes.String(), Serdes.ByteArray()));
      case RECORD_PER_TOKEN -> RecordPerToken.addTo(builder, site);
      case FLINK -> throw new IllegalStateException("Flink has no Streams topology");
    }
    return builder.build();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
