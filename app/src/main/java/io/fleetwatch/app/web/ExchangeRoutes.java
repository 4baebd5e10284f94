package io.fleetwatch.app.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ProfileConfig;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.BatchPairs;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Exchange;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** {@code POST /api/v1/exchanges}: an exchange file into the tokens topic. */
public final class ExchangeRoutes {
  private static final int MAX_LISTED = 1000;
  private static final int MAX_IN_FLIGHT = 4096;

  /** How much larger than the body limit a gzip body may turn out to be. */
  private static final int MAX_EXPANSION = 16;

  private final Config config;
  private final EventSink sink;
  private final Clock clock;
  private final Function<String, DeploymentProfile> profiles;
  private final Counter acceptedTotal;
  private final Counter rejectedTotal;

  public ExchangeRoutes(Config config, EventSink sink, Clock clock, MeterRegistry meters) {
    this.config = config;
    this.sink = sink;
    this.clock = clock;
    this.profiles = ProfileConfig.byName(config);
    this.acceptedTotal = counter(meters, "accepted");
    this.rejectedTotal = counter(meters, "rejected");
  }

  public void addTo(Api api) {
    api.post("/api/v1/exchanges", (request, body) -> new Upload().take(body, Api.memory(request)));
  }

  private static Counter counter(MeterRegistry meters, String outcome) {
    return Counter.builder("fleetwatch.posted.exchanges")
        .description("Lines posted to /api/v1/exchanges")
        .tag("outcome", outcome)
        .register(meters);
  }

  private final class Upload {
    private final Instant now = clock.instant();
    private final Deque<CompletableFuture<Void>> inFlight = new ArrayDeque<>();
    private final ArrayNode rejected = JsonNodeFactory.instance.arrayNode();
    private final ArrayNode warnings = JsonNodeFactory.instance.arrayNode();
    private long accepted;
    private long rejectedCount;
    private long warningCount;

    Reply take(byte[] body, Lease memory) {
      long limit = (long) MAX_EXPANSION * config.http().maxBodyBytes();
      BatchPairs batches = new BatchPairs(memory);
      try (ExchangeFile file =
          ExchangeFile.open(new ByteArrayInputStream(body), limit, memory).pairingIn(batches, "")) {
        for (ExchangeFile.Item item; (item = file.next()) != null; ) {
          if (item instanceof ExchangeFile.Good good) {
            publish(good.line(), good.exchange());
          } else if (item instanceof ExchangeFile.Bad bad) {
            reject(bad.line(), bad.reason());
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      for (BatchPairs.Unpaired half : batches.unpaired()) {
        if (half.losesTokens()) {
          reject(half.line(), half.reason());
        } else {
          warn(half.line(), half.reason());
        }
      }
      inFlight.forEach(ExchangeRoutes::await);
      acceptedTotal.increment((double) accepted);
      rejectedTotal.increment((double) rejectedCount);
      ObjectNode reply = JsonNodeFactory.instance.objectNode().put("accepted", accepted);
      reply.set("rejected", rejected);
      reply.put("rejected_count", rejectedCount);
      reply.set("warnings", warnings);
      reply.put("warning_count", warningCount);
      if (accepted == 0) {
        reply.put("error", "The body holds no readable exchange. Send JSON Lines, one to a line.");
      }
      return new Reply(accepted == 0 ? 400 : 202, reply);
    }

    private void publish(long line, Exchange exchange) {
      try {
        exchange
            .publish(profiles, Origin.HTTP, now, this::send)
            .ifPresent(fault -> warn(line, "the response was not all read: " + fault));
        accepted++;
      } catch (UnreadableException e) {
        reject(line, String.valueOf(e.getMessage()));
      }
    }

    /** Stops at the first failure: while Kafka is away, every further send would block too. */
    private void send(TokenBatch batch) {
      CompletableFuture<Void> sent = sink.send(Topics.TOKENS, batch);
      if (sent.isDone()) {
        await(sent);
      } else {
        inFlight.add(sent);
      }
      if (inFlight.size() > MAX_IN_FLIGHT) {
        await(inFlight.remove());
      }
    }

    private void warn(long line, String reason) {
      warningCount++;
      note(warnings, line, reason);
    }

    private void reject(long line, String reason) {
      rejectedCount++;
      note(rejected, line, reason);
    }
  }

  private static void note(ArrayNode notes, long line, String reason) {
    if (notes.size() < MAX_LISTED) {
      notes.addObject().put("line", line).put("reason", reason);
    }
  }

  private static void await(CompletableFuture<Void> sent) {
    try {
      sent.join();
    } catch (CompletionException e) {
      throw new ApiError(
          503,
          "Kafka did not acknowledge the exchanges. Send them all again; none will count twice. "
              + Failures.describe(e));
    }
  }
}
