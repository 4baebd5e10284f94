package io.fleetwatch.bench.scorecard;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeContext;
import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.simulator.sampling.Generation;
import io.fleetwatch.simulator.sampling.LogitSource;
import io.fleetwatch.simulator.sampling.ReferenceSampler;
import io.fleetwatch.simulator.sampling.ReplyFormat;
import io.fleetwatch.simulator.sampling.SamplerSettings;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A reference sampler behind one server's API, whose replies go through the product's reader. */
final class SampledServer {
  private final ReplyFormat format;
  private final ReferenceSampler sampler;
  private final DeploymentProfile profile;
  private int exchanges;

  SampledServer(String deployment, ReplyFormat format, LogitSource logits, long seed) {
    this.format = format;
    sampler = new ReferenceSampler(format.engine, logits, seed);
    profile =
        DeploymentProfile.of(deployment, Engine.named(format.declaredEngine))
            .withDefaults(Map.of());
  }

  ReferenceSampler sampler() {
    return sampler;
  }

  /** The records of one exchange. A stream is read as the tap would, and the rest as if posted. */
  List<TokenBatch> records(
      String replica,
      SamplerSettings asked,
      Generation generation,
      int listed,
      boolean stream,
      Instant time) {
    ExchangeRequest request;
    try {
      request = ExchangeRequest.parse(format.request(asked, listed, stream));
    } catch (UnreadableException e) {
      throw new IllegalStateException("The request to " + format + " was not read", e);
    }
    ExchangeContext context =
        ExchangeContext.of(stream ? Origin.TAP : Origin.HTTP, "e" + exchanges++, time);
    List<TokenBatch> records = new ArrayList<>();
    ExchangeReader reader =
        new ExchangeReader(
            profile,
            request,
            context.withReplica(replica),
            InstantSource.fixed(time),
            records::add);
    reader.feed(format.response(generation, listed, stream));
    reader.end();
    int read = records.stream().mapToInt(TokenColumns::size).sum();
    if (read != generation.positions().size()) {
      throw new IllegalStateException(
          "Read %d of %d tokens from %s: %s"
              .formatted(read, generation.positions().size(), format, reader.fault()));
    }
    return records;
  }
}
