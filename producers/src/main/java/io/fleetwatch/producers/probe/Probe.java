package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.Auditor.Phase;
import io.fleetwatch.producers.probe.ServerTraits.HiddenDefault;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns.Row;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One probe of one target: greedy requests alone, and then beside sampled ones. */
public final class Probe {
  /** The requests that the experiments on hidden defaults repeat. */
  private static final int MAX_SUSPECTS = 4;

  private static final int MEASURED_WORDS = 64;

  /** A sampler takes this many unsure best tokens in a row less than once in a million times. */
  private static final int UNSURE_TOKENS_FOR_BLINDNESS = 20;

  private final DeploymentProfile profile;
  private final Plan plan;
  private final Auditor auditor;
  private final Caller caller;
  private final Prompts prompts;

  private Map<String, Double> neutral = Map.of();
  private List<HiddenDefault> hidden = List.of();
  private boolean defaultsKnown;
  private boolean repeatsDeviation;
  private int promptTokens;
  private boolean promptsShortened;

  /** The time limit starts now. */
  public Probe(Target target, DeploymentProfile profile, Plan plan, Auditor auditor, Clock clock) {
    this.profile = profile;
    this.plan = plan;
    this.auditor = auditor;
    this.caller = new Caller(target, profile, plan, auditor, clock);
    this.prompts = new Prompts(plan.seed());
  }

  public ServerTraits run() throws InterruptedException {
    Answer first = caller.require(trial(0, Prompts.SHORT));
    if (!first.ok()) {
      return findings(false, 0, 0);
    }
    neutral = acceptedPenalties();
    auditor.progress("quiet: " + plan.quietRequests() + " greedy requests, one at a time");
    askQuietly(first.batches().get(0).getSampling().getPenalties().keySet());
    boolean oneAlternativeBlind = isOneAlternativeBlind();
    int longWords = sizePrompts(first.promptTokens());
    auditor.progress(
        "mixed load: %s in flight, prompts of %s tokens"
            .formatted(plan.concurrency(), promptTokens));
    Engine engine = profile.engine();
    MixedLoad load =
        new MixedLoad(
            caller, plan, auditor, longWords, neutral, Dialect.neighbours(engine, neutral));
    load.run();
    return findings(oneAlternativeBlind, load.greedyAnswered(), load.sampledAnswered());
  }

  private Map<String, Double> acceptedPenalties() throws InterruptedException {
    for (Map<String, Double> penalties : Dialect.neutralPenalties(profile.engine())) {
      if (caller.ask(trial(0, Prompts.SHORT).with(penalties)).ok()) {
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

  /** How many words make the planned number of tokens, or as many as the server's context takes. */
  private int sizePrompts(int shortTokens) throws InterruptedException {
    int longerTokens = caller.ask(trial(1, Prompts.SHORT + MEASURED_WORDS)).promptTokens();
    boolean counted = shortTokens > 0 && longerTokens > shortTokens;
    double perWord = counted ? (longerTokens - shortTokens) / (double) MEASURED_WORDS : 1;
    int missing = plan.promptTokens() - (counted ? shortTokens : Prompts.SHORT);
    int words = Math.max(1, Prompts.SHORT + (int) Math.ceil(missing / perWord));
    for (; ; words /= 2) {
      // With room to spare, since prompts of as many words differ a little in tokens.
      int room = Math.min(plan.maxTokens() + words / 16, Plan.MAX_TOKENS);
      Answer answer = caller.ask(trial(2, words + (int) (room / perWord)));
      if (answer.ok() || words <= Prompts.SHORT || caller.outOfTime()) {
        promptTokens =
            (int) Math.round((words - Prompts.SHORT) * perWord) + plan.promptTokens() - missing;
        return words;
      }
      promptsShortened = true;
    }
  }

  /** A request that only shows what the server takes. */
  private Question trial(int number, int words) {
    return Question.greedy(prompts.prompt("trial", number, words), 1);
  }

  private void record(Phase phase, Answer answer, boolean quiet) {
    for (TokenBatch batch : answer.batches()) {
      batch.setQuiet(quiet);
      auditor.record(phase, batch);
    }
  }

  private ServerTraits findings(boolean oneAlternativeBlind, int greedy, int sampled) {
    return new ServerTraits(
        hidden,
        defaultsKnown,
        repeatsDeviation,
        oneAlternativeBlind,
        promptTokens,
        promptsShortened,
        greedy,
        sampled,
        caller.failed(),
        caller.firstFailure(),
        caller.outOfTime());
  }
}
