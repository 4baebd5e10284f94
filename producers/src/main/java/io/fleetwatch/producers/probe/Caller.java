package io.fleetwatch.producers.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.ExchangeContext;
import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.producers.probe.Target.Reply;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Puts questions to one target until a deadline. Replies are not streamed, since several engines
 * lose or repeat lists in a stream. Safe for many threads.
 */
final class Caller {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_QUOTED = 300;

  private final Target target;
  private final DeploymentProfile profile;
  private final @Nullable String model;
  private final Auditor auditor;
  private final Clock clock;
  private final Instant deadline;
  private final AtomicInteger failed = new AtomicInteger();
  private final AtomicReference<@Nullable String> firstFailure = new AtomicReference<>();

  Caller(Target target, DeploymentProfile profile, Plan plan, Auditor auditor, Clock clock) {
    this.target = target;
    this.profile = profile;
    this.model = plan.model();
    this.auditor = auditor;
    this.clock = clock;
    this.deadline = clock.instant().plus(plan.timeLimit());
  }

  /** Asks something that the server may well refuse. */
  Answer ask(Question question) throws InterruptedException {
    Instant now = clock.instant();
    if (!now.isBefore(deadline)) {
      return Answer.failed("no reply before the time limit");
    }
    byte[] request = body(question);
    try (Lease memory = HeapShares.UPLOADS.lease()) {
      Reply reply = target.generate(request, Duration.between(now, deadline).plusMillis(1));
      return reply.status() == 200
          ? read(request, reply, now, memory)
          : Answer.failed(refusal(reply));
    } catch (IOException | UnreadableException | OverBudgetException e) {
      return Answer.failed(String.valueOf(e.getMessage()));
    }
  }

  /** Asks something that the server should answer, and counts it if it doesn't. */
  Answer require(Question question) throws InterruptedException {
    Answer answer = ask(question);
    if (!answer.ok() && !outOfTime()) {
      failed.incrementAndGet();
      firstFailure.compareAndSet(null, answer.failure());
    }
    return answer;
  }

  boolean accused(Answer answer) {
    return answer.batches().stream().anyMatch(auditor::accuses);
  }

  boolean outOfTime() {
    return !clock.instant().isBefore(deadline);
  }

  int failed() {
    return failed.get();
  }

  @Nullable String firstFailure() {
    return firstFailure.get();
  }

  private byte[] body(Question question) {
    ObjectNode body = JSON.createObjectNode();
    if (model != null) {
      body.put("model", model);
    }
    if (target.chat()) {
      body.putArray("messages").addObject().put("role", "user").put("content", question.prompt());
      body.put("logprobs", true).put("top_logprobs", question.alternatives());
    } else {
      body.put("prompt", question.prompt()).put("logprobs", question.alternatives());
    }
    body.put("max_tokens", question.maxTokens());
    question.settings().forEach((field, value) -> body.set(field, JSON.valueToTree(value)));
    return body.toString().getBytes(UTF_8);
  }

  private Answer read(byte[] request, Reply reply, Instant started, Lease memory)
      throws UnreadableException {
    memory.take(reply.body().length);
    List<TokenBatch> batches = new ArrayList<>();
    ExchangeContext context =
        ExchangeContext.of(Origin.PROBE, "probe-" + UUID.randomUUID(), started)
            .withReplica(reply.replica());
    ExchangeReader reader =
        new ExchangeReader(
            profile, ExchangeRequest.parse(request), context, clock, batches::add, memory);
    reader.feed(reply.body());
    reader.end();
    return reader
        .fault()
        .map(fault -> Answer.failed("the reply is unreadable: " + fault))
        .orElseGet(() -> new Answer(batches, reader.promptTokens(), null));
  }

  private static String refusal(Reply reply) {
    if (reply.status() == 401 || reply.status() == 403) {
      // Some servers quote the key that they refuse.
      return "HTTP " + reply.status() + ": the API key is missing or was refused";
    }
    String text = new String(reply.body(), 0, Math.min(reply.body().length, MAX_QUOTED), UTF_8);
    return "HTTP " + reply.status() + ": " + text.strip();
  }
}
