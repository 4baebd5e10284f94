package io.fleetwatch.producers.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.ExchangeContext;
import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.producers.probe.Target.Reply;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts questions to one target until a deadline. Replies are not streamed, since several engines
 * lose or repeat lists in a stream. Safe for many threads.
 */
final class Caller {
  /**
   * vLLM can't write NaN into JSON, and older Pythons don't say which value it was. llama.cpp
   * quotes the model's text, which may hold any word, when it fails to parse that.
   */
  private static final Pattern NAN =
      Pattern.compile("(?i)^HTTP 5(?!.*failed to parse).*\\bnan\\b|not JSON compliant(?!: -?inf)");

  private static final int MAX_QUOTED = 300;

  private final Target target;
  private final DeploymentProfile profile;
  private final @Nullable String model;
  private final Function<TokenBatch, Set<ViolationKind>> judge;
  private final Clock clock;
  private final Instant deadline;
  private final AtomicReference<@Nullable String> nanRefusal = new AtomicReference<>();
  private final AtomicInteger failed = new AtomicInteger();
  private final AtomicReference<@Nullable String> firstFailure = new AtomicReference<>();

  Caller(
      Target target,
      DeploymentProfile profile,
      Plan plan,
      Function<TokenBatch, Set<ViolationKind>> judge,
      Clock clock) {
    this.target = target;
    this.profile = profile;
    this.model = plan.model();
    this.judge = judge;
    this.clock = clock;
    this.deadline = clock.instant().plus(plan.timeLimit());
  }

  /** Asks something that the server may well refuse. */
  Answer ask(Question question) throws InterruptedException {
    return ask(question, () -> {});
  }

  /** The same, running {@code sent} as soon as the request is on its way. */
  Answer ask(Question question, Runnable sent) throws InterruptedException {
    Instant now = clock.instant();
    if (!now.isBefore(deadline)) {
      return Answer.failed("no reply before the time limit");
    }
    byte[] request = question.json(model, target.chat()).toString().getBytes(UTF_8);
    try (Lease memory = HeapShares.UPLOADS.lease()) {
      Reply reply = target.generate(request, Duration.between(now, deadline).plusMillis(1), sent);
      if (reply.status() == 200) {
        return read(request, reply, now, memory);
      }
      String refusal = refusal(reply);
      if (NAN.matcher(refusal).find()) {
        nanRefusal.compareAndSet(null, refusal);
      }
      return Answer.failed(refusal);
    } catch (IOException | UnreadableException | OverBudgetException e) {
      return Answer.failed(String.valueOf(e.getMessage()));
    }
  }

  /** Asks something that the server should answer, and counts it if it doesn't. */
  Answer require(Question question) throws InterruptedException {
    return required(ask(question));
  }

  Answer required(Answer answer) {
    if (!answer.ok() && !outOfTime()) {
      failed.incrementAndGet();
      firstFailure.compareAndSet(null, answer.failure());
    }
    return answer;
  }

  boolean accused(Answer answer) {
    return !violations(answer).isEmpty();
  }

  Set<ViolationKind> violations(Answer answer) {
    Set<ViolationKind> kinds = EnumSet.noneOf(ViolationKind.class);
    answer.batches().forEach(batch -> kinds.addAll(judge.apply(batch)));
    return kinds;
  }

  Instant now() {
    return clock.instant();
  }

  /** The first error with which the server said that it had computed NaN. */
  @Nullable String nanRefusal() {
    return nanRefusal.get();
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
        .orElseGet(() -> new Answer(batches, reader.promptTokens(), reply.body(), null));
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
