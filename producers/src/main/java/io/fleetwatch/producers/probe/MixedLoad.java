package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.probe.Auditor.Phase;
import io.fleetwatch.producers.probe.MixedEvidence.Sighting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Greedy requests with long prompts, beside sampled ones that keep coming for as long as they do.
 * Lengths vary, so that requests join and leave the server's batch at different steps and its rows
 * are reordered.
 */
final class MixedLoad {
  /** Bounds the sampled requests on a server that starves the greedy ones. */
  private static final int SAMPLED_PER_GREEDY = 8;

  private static final int MAX_FAILURES_IN_A_ROW = 16;
  private static final int PROGRESS_LINES = 8;

  /** The most requests that are tried again as a wave, after a violation. */
  private static final int MAX_WAVE = 8;

  private final Caller caller;
  private final Plan plan;
  private final Auditor auditor;
  private final Prompts prompts;
  private final int longWords;
  private final Map<String, Double> neutral;
  private final List<Neighbour> neighbours;
  private final MixedEvidence evidence;
  private final LoopCount loops;
  private final List<Question> inFlight = new ArrayList<>();

  private final AtomicInteger greedyStarted = new AtomicInteger();
  private final AtomicInteger greedyEnded = new AtomicInteger();
  private final AtomicInteger sampledStarted = new AtomicInteger();
  private final AtomicInteger failuresInARow = new AtomicInteger();
  private final AtomicInteger greedyAnswered = new AtomicInteger();
  private final AtomicInteger sampledAnswered = new AtomicInteger();

  /**
   * Every request states the {@code neutral} penalties, so no hidden default is taken for a leak.
   */
  MixedLoad(
      Caller caller,
      Plan plan,
      Auditor auditor,
      int longWords,
      Map<String, Double> neutral,
      List<Neighbour> neighbours,
      MixedEvidence evidence,
      LoopCount loops) {
    this.evidence = evidence;
    this.loops = loops;
    this.caller = caller;
    this.plan = plan;
    this.auditor = auditor;
    this.prompts = new Prompts(plan.seed());
    this.longWords = longWords;
    this.neutral = neutral;
    this.neighbours = neighbours;
  }

  void run() throws InterruptedException {
    List<Callable<Boolean>> users = new ArrayList<>();
    for (int i = 0; i < plan.concurrency(); i++) {
      users.add(i % 2 == 0 ? this::sendSampled : this::sendGreedy);
    }
    ExecutorService threads =
        Executors.newFixedThreadPool(users.size(), task -> new Thread(task, "fleetwatch-probe"));
    try {
      for (Future<Boolean> user : threads.invokeAll(users)) {
        user.get();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException("The probe failed", e);
    } finally {
      threads.shutdownNow();
    }
  }

  int greedyAnswered() {
    return greedyAnswered.get();
  }

  int sampledAnswered() {
    return sampledAnswered.get();
  }

  private boolean sendGreedy() throws InterruptedException {
    for (int n = greedyStarted.getAndIncrement();
        n < plan.requests() && mayGoOn();
        n = greedyStarted.getAndIncrement()) {
      send(question(2 * n, longWords), greedyAnswered);
      int ended = greedyEnded.incrementAndGet();
      if (ended % Math.max(1, plan.requests() / PROGRESS_LINES) == 0) {
        auditor.progress("mixed load: " + ended + " of " + plan.requests() + " greedy requests");
      }
    }
    return true;
  }

  private boolean sendSampled() throws InterruptedException {
    int most = Math.max(plan.concurrency(), plan.requests() * SAMPLED_PER_GREEDY);
    for (int n = sampledStarted.getAndIncrement();
        n < most && !neighbours.isEmpty() && greedyEnded.get() < plan.requests() && mayGoOn();
        n = sampledStarted.getAndIncrement()) {
      // Short prompts keep neighbours decoding; long ones let the leak run the other way.
      Question question =
          question(
              2 * n + 1,
              (n % neighbours.size() + n / neighbours.size()) % 3 == 2 ? longWords : Prompts.SHORT);
      Neighbour neighbour = neighbours.get(n % neighbours.size());
      loops.add(neighbour, send(question.with(neighbour.fields()), sampledAnswered));
    }
    return true;
  }

  private Question question(int number, int words) {
    int maxTokens = plan.maxTokens() - number * 37 % Math.max(1, plan.maxTokens() / 2);
    return Question.greedy(prompts.prompt(Phase.MIXED.name(), number, words), maxTokens)
        .with(neutral);
  }

  private Answer send(Question question, AtomicInteger answered) throws InterruptedException {
    List<Question> beside;
    synchronized (inFlight) {
      inFlight.add(question);
      beside =
          List.copyOf(inFlight.subList(Math.max(0, inFlight.size() - MAX_WAVE), inFlight.size()));
    }
    Answer answer = caller.require(question);
    synchronized (inFlight) {
      inFlight.remove(question);
    }
    if (answer.ok()) {
      failuresInARow.set(0);
      answered.incrementAndGet();
      evidence.add(new Sighting(new Wave(beside, Duration.ZERO, false), beside.size() - 1), answer);
    } else {
      failuresInARow.incrementAndGet();
    }
    return answer;
  }

  private boolean mayGoOn() {
    return !caller.outOfTime() && failuresInARow.get() < MAX_FAILURES_IN_A_ROW;
  }
}
