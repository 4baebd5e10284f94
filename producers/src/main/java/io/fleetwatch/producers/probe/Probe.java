package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.probe.Auditor.Phase;
import io.fleetwatch.producers.probe.MixedEvidence.Sighting;
import io.fleetwatch.producers.probe.PromptSizer.Size;
import io.fleetwatch.producers.probe.ServerTraits.HiddenDefault;
import io.fleetwatch.producers.probe.ServerTraits.SamplerTraits;
import io.fleetwatch.producers.probe.ServerTraits.WaveOutcome;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns.Row;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One probe of one target: requests alone, then in waves, and then in a steady mix. */
public final class Probe {
  /** The requests that the experiments on hidden defaults repeat. */
  private static final int MAX_SUSPECTS = 4;

  /** The mixed load's prompts share the server's memory, and a wave's has it nearly to itself. */
  private static final double MIXED_BACK_OFF = 0.5;

  private static final double WAVE_BACK_OFF = 0.8;

  /** A sampler takes this many unsure best tokens in a row less than once in a million times. */
  private static final int UNSURE_TOKENS_FOR_BLINDNESS = 20;

  private final DeploymentProfile profile;
  private final Plan plan;
  private final Auditor auditor;
  private final Caller caller;
  private final Prompts prompts;
  private final LoopCount loops = new LoopCount();
  private final SoloTrials solo;
  private final MixedEvidence evidence;

  private Map<String, Double> neutral = Map.of();
  private List<HiddenDefault> hidden = List.of();
  private boolean defaultsKnown;
  private boolean repeatsDeviation;
  private boolean oneAlternativeBlind;
  private boolean withheld;
  private @Nullable List<HiddenDefault> truncation;
  private Size mixedSize = new Size(0, 0, false, Duration.ZERO);
  private int wavesAnswered;
  private int longestTokens;
  private @Nullable Leak leak;

  /** The time limit starts now. */
  public Probe(Target target, DeploymentProfile profile, Plan plan, Auditor auditor, Clock clock) {
    this.profile = profile;
    this.plan = plan;
    this.auditor = auditor;
    this.caller = new Caller(target, profile, plan, auditor::violations, clock);
    this.prompts = new Prompts(plan.seed());
    this.solo = new SoloTrials(caller, auditor, loops);
    this.evidence = new MixedEvidence(caller, auditor);
  }

  public ServerTraits run() throws InterruptedException {
    Answer first = caller.require(trial());
    if (!first.ok()) {
      return findings(0, 0);
    }
    neutral = acceptedPenalties();
    auditor.progress("quiet: " + plan.quietRequests() + " greedy requests, one at a time");
    askQuietly(first.batches().get(0).getSampling().getPenalties().keySet());
    withheld = !maySample();
    if (withheld) {
      return findings(0, 0);
    }
    List<Neighbour> neighbours = sampleAlone();
    PromptSizer sizer = new PromptSizer(caller, prompts, plan.maxTokens(), first.promptTokens());
    mixedSize = sizer.fit(plan.promptTokens(), MIXED_BACK_OFF);
    if (plan.depth().waves() > 0) {
      sendWaves(sizer, neighbours);
    }
    auditor.progress(
        "mixed load: %s in flight, prompts of %s tokens"
            .formatted(plan.concurrency(), mixedSize.tokens()));
    MixedLoad load =
        new MixedLoad(
            caller, plan, auditor, mixedSize.words(), neutral, neighbours, evidence, loops);
    load.run();
    evidence.settle(solo);
    nameLeak();
    return findings(load.greedyAnswered(), load.sampledAnswered());
  }

  /** Sends a saved wave a few times, and nothing else. */
  public ServerTraits replay(Wave wave) throws InterruptedException {
    withheld = !maySample() && !wave.questions().stream().allMatch(Question::isGreedy);
    for (int n = 1; n <= plan.depth().waves() && !withheld && !caller.outOfTime(); n++) {
      auditor.progress("wave " + n + " of " + plan.depth().waves());
      take(wave, wave.send(caller));
    }
    evidence.settle(solo);
    return findings(0, 0);
  }

  private boolean maySample() {
    return plan.depth().allowSampled() || !Dialect.mayCrashOnSampling(profile.engine());
  }

  private List<Neighbour> sampleAlone() throws InterruptedException {
    auditor.progress("alone: each kind of sampled request");
    oneAlternativeBlind = isOneAlternativeBlind();
    Question greedy =
        Question.greedy(prompts.prompt("solo", 0, Prompts.SHORT), plan.maxTokens()).with(neutral);
    List<Neighbour> kept = solo.sift(Dialect.neighbours(profile.engine(), neutral), greedy);
    if (plan.depth().experiments()) {
      solo.findIdle(kept, greedy);
      truncation =
          new TruncationDefaults(caller, Dialect.neutralTruncation(profile.engine()), greedy)
              .find();
    }
    return kept;
  }

  private void sendWaves(PromptSizer sizer, List<Neighbour> neighbours)
      throws InterruptedException {
    int wanted =
        mixedSize.shortened() ? 2 * mixedSize.tokens() : WavePlanner.LONGEST * plan.promptTokens();
    Size longest = sizer.fit(Math.min(wanted, Plan.MAX_PROMPT_TOKENS), WAVE_BACK_OFF);
    auditor.progress(
        "waves: %s, with prompts of up to %s tokens"
            .formatted(plan.depth().waves(), longest.tokens()));
    WavePlanner planner =
        new WavePlanner(
            plan,
            neutral,
            Dialect.lasting(profile.engine()),
            neighbours,
            mixedSize.words(),
            longest);
    for (int n = 0; n < plan.depth().waves() && !caller.outOfTime(); n++) {
      Wave wave = planner.wave(n);
      List<Answer> answers = wave.send(caller);
      if (answers.stream().anyMatch(answer -> !answer.ok())
          && answers.stream().noneMatch(caller::accused)) {
        // A context that all requests share may hold the longest prompt only when it is alone.
        wave = wave.halved();
        answers = wave.send(caller);
      }
      take(wave, answers);
      if (leak == null && answers.stream().anyMatch(caller::accused)) {
        // At once, since the rest of the load may use up the time.
        nameLeak();
      }
    }
  }

  private void take(Wave wave, List<Answer> answers) {
    for (int i = 0; i < answers.size(); i++) {
      evidence.add(new Sighting(wave, i), caller.required(answers.get(i)));
      longestTokens = Math.max(longestTokens, answers.get(i).promptTokens());
    }
    wavesAnswered += answers.stream().allMatch(Answer::ok) ? 1 : 0;
  }

  private void nameLeak() throws InterruptedException {
    for (Sighting sighting : evidence.takeSightings()) {
      if (leak == null && plan.depth().experiments()) {
        auditor.progress("a violation: looking for the smallest wave that repeats it");
        leak = new LeakShrinker(caller, sighting).shrink().orElse(null);
      }
    }
  }

  private Map<String, Double> acceptedPenalties() throws InterruptedException {
    for (Map<String, Double> penalties : Dialect.neutralPenalties(profile.engine())) {
      if (caller.ask(trial().with(penalties)).ok()) {
        return penalties;
      }
    }
    return Map.of();
  }

  private void askQuietly(Set<String> knownPenalties) throws InterruptedException {
    // A penalty that is declared already would only make these tokens unverifiable.
    Map<String, Double> declared = new HashMap<>(neutral);
    declared.keySet().retainAll(knownPenalties);
    Map<Question, Answer> accused = new LinkedHashMap<>();
    for (int n = 0; n < plan.quietRequests() && !caller.outOfTime(); n++) {
      String prompt = prompts.prompt("quiet", n, Prompts.SHORT);
      Question question = Question.greedy(prompt, plan.maxTokens()).with(declared);
      Answer answer = caller.require(question);
      if (caller.accused(answer)) {
        accused.put(question, answer);
      } else {
        record(Phase.QUIET, answer, true);
      }
    }
    if (!accused.isEmpty()) {
      explain(accused);
    }
    defaultsKnown = accused.isEmpty() || (!hidden.isEmpty() && !caller.outOfTime());
  }

  private void explain(Map<Question, Answer> accused) throws InterruptedException {
    auditor.progress("quiet: " + accused.size() + " requests strayed; testing for hidden defaults");
    List<Question> suspects = accused.keySet().stream().limit(MAX_SUSPECTS).toList();
    hidden = new HiddenDefaults(caller, neutral, suspects).find();
    if (hidden.isEmpty() && caller.outOfTime()) {
      // With the experiments cut short, these tokens show neither a default nor a fault.
      return;
    }
    for (Map.Entry<Question, Answer> strayed : accused.entrySet()) {
      if (hidden.isEmpty()) {
        // Other clients' traffic may have leaked into it, so it must not pass for a quiet request.
        record(Phase.QUIET, strayed.getValue(), false);
      } else {
        record(Phase.EXPLAINED, strayed.getValue(), true);
        record(Phase.QUIET, caller.require(strayed.getKey().with(neutral)), false);
      }
    }
    if (hidden.isEmpty()) {
      Map.Entry<Question, Answer> earlier = accused.entrySet().iterator().next();
      Answer again = caller.ask(earlier.getKey());
      repeatsDeviation = caller.accused(again) && again.strayedFurtherThan(earlier.getValue()) == 0;
    }
  }

  /**
   * Samples hot with a list of one, which must sometimes hold a better token unless it is blind.
   */
  private boolean isOneAlternativeBlind() throws InterruptedException {
    Question hot =
        Question.greedy(prompts.prompt("blind", 0, Prompts.SHORT), plan.maxTokens())
            .with(Map.of("temperature", 1.5))
            .listing(1);
    List<Row> tokens = caller.ask(hot).tokens();
    long unsure =
        tokens.stream()
            .map(Row::logprob)
            .filter(value -> value != null && value < Math.log(0.5))
            .count();
    return unsure >= UNSURE_TOKENS_FOR_BLINDNESS
        && tokens.stream().allMatch(t -> Answer.rank(t) == 0);
  }

  /** A request that only shows what the server takes. */
  private Question trial() {
    return Question.greedy(prompts.prompt("trial", 0, Prompts.SHORT), 1);
  }

  private void record(Phase phase, Answer answer, boolean quiet) {
    for (TokenBatch batch : answer.batches()) {
      batch.setQuiet(quiet);
      auditor.record(phase, batch);
    }
  }

  private ServerTraits findings(int greedy, int sampled) {
    return new ServerTraits(
        hidden,
        defaultsKnown,
        repeatsDeviation,
        oneAlternativeBlind,
        mixedSize.tokens(),
        mixedSize.shortened(),
        greedy,
        sampled,
        caller.failed(),
        caller.firstFailure(),
        caller.outOfTime(),
        caller.nanRefusal(),
        new SamplerTraits(
            withheld, solo.ignored(), solo.refused(), truncation, loops.replies(), loops.loops()),
        new WaveOutcome(wavesAnswered, longestTokens, leak));
  }
}
