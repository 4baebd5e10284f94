package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.AnswerStep;
import io.fleetwatch.schemas.drift.FixedAnswer;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks a target the fixed prompts: one at a time, and then together, which shows its own noise. */
public final class Examiner {
  /** The longest list that most servers give, and then the longest that all do. */
  private static final List<Integer> LIST_LENGTHS = List.of(20, 5);

  /** Behind a load balancer, each replica gets only some of a pass. */
  private static final int MAX_PASSES = 12;

  private final Target target;
  private final DeploymentProfile profile;
  private final Plan plan;
  private final Caller caller;
  private final Map<String, AnswerSheet> sheets = new TreeMap<>();

  public Examiner(Target target, DeploymentProfile profile, Plan plan, Clock clock) {
    this.target = target;
    this.profile = profile;
    this.plan = plan;
    this.caller = new Caller(target, profile, plan, batch -> Set.of(), clock);
  }

  /**
   * One sheet for each replica that answered, or one without answers if none did.
   *
   * @param byReplica false to take the target for one server, whoever answers for it
   */
  public List<AnswerSheet> examine(boolean byReplica) throws InterruptedException {
    Question style = acceptedStyle();
    for (int pass = 0; style != null && pass < MAX_PASSES && (pass < 2 || lacksAnswers()); pass++) {
      pass(style, pass, byReplica);
    }
    return sheets.isEmpty() ? List.of(blank()) : List.copyOf(sheets.values());
  }

  /** A sheet without answers. */
  public AnswerSheet blank() {
    return sheet(target.replica());
  }

  /** Why the first request that failed did so. */
  public @Nullable String failure() {
    return caller.outOfTime() ? "time ran out" : caller.firstFailure();
  }

  private @Nullable Question acceptedStyle() throws InterruptedException {
    Question plain = Question.greedy("Hello", FixedPrompts.TOKENS);
    for (int length : LIST_LENGTHS) {
      for (Question style : List.of(plain.with(steadying()), plain)) {
        if (caller.ask(style.listing(length)).ok()) {
          return style.listing(length);
        }
      }
    }
    return caller.require(plain).ok() ? plain : null;
  }

  /**
   * Keeps today's date out of the templates that allow it, and the first pass out of the second.
   */
  private Map<String, Object> steadying() {
    Map<String, Object> fields = new HashMap<>();
    if (target.chat()) {
      fields.put("chat_template_kwargs", Map.of("date_string", "1 Jan 2025"));
    }
    if (Dialect.isVllm(profile.engine())) {
      fields.put("cache_salt", "fleetwatch");
    } else if (profile.engine() == Engine.LLAMACPP) {
      fields.put("cache_prompt", false);
    }
    return fields;
  }

  private boolean lacksAnswers() {
    return sheets.size() > 1
        && !caller.outOfTime()
        && sheets.values().stream()
            .anyMatch(sheet -> sheet.getAnswers().size() < 2 * FixedPrompts.ALL.size() * 9 / 10);
  }

  private void pass(Question style, int pass, boolean byReplica) throws InterruptedException {
    List<Integer> order =
        new ArrayList<>(IntStream.range(0, FixedPrompts.ALL.size()).boxed().toList());
    // A balancer that deals in turn would otherwise give a prompt to the same replica every time.
    Collections.shuffle(order, new Random(plan.seed() + pass));
    List<Callable<Answer>> requests =
        order.stream()
            .<Callable<Answer>>map(n -> () -> caller.require(question(style, n)))
            .toList();
    ExecutorService threads =
        Executors.newFixedThreadPool(
            pass == 0 ? 1 : plan.concurrency(), task -> new Thread(task, "fleetwatch-probe"));
    try {
      List<Future<Answer>> answers = threads.invokeAll(requests);
      for (int i = 0; i < order.size(); i++) {
        enter(order.get(i), answers.get(i).get(), byReplica);
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException("The probe failed", e);
    } finally {
      threads.shutdownNow();
    }
  }

  private static Question question(Question style, int number) {
    Question question = style.asking(FixedPrompts.ALL.get(number));
    return style.settings().containsKey("cache_salt")
        ? question.with(Map.of("cache_salt", UUID.randomUUID().toString()))
        : question;
  }

  private void enter(int prompt, Answer answer, boolean byReplica) {
    if (!answer.ok()) {
      return;
    }
    TokenBatch batch = answer.batches().get(0);
    String replica =
        byReplica && batch.getReplica() != null ? batch.getReplica() : target.replica();
    AnswerSheet sheet = sheets.computeIfAbsent(replica, this::sheet);
    sheet.setModel(batch.getModel());
    sheet.setFingerprint(batch.getFingerprint());
    List<AnswerStep> steps =
        SpelledToken.allIn(answer.body()).stream()
            .limit(FixedPrompts.TOKENS)
            .map(Examiner::step)
            .toList();
    if (!steps.isEmpty()
        && sheet.getAnswers().stream().filter(other -> other.getPrompt() == prompt).count() < 2) {
      sheet.getAnswers().add(new FixedAnswer(prompt, answer.promptTokens(), steps));
    }
  }

  private AnswerSheet sheet(String replica) {
    return new AnswerSheet(
        profile.name(), replica, null, null, FixedPrompts.ID, caller.now(), new ArrayList<>());
  }

  private static AnswerStep step(SpelledToken token) {
    List<Map.Entry<String, Double>> listed =
        token.listed().entrySet().stream()
            .filter(entry -> entry.getValue() > TokenColumns.FLOOR)
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .limit(LIST_LENGTHS.get(0))
            .toList();
    return new AnswerStep(
        token.text().hashCode(),
        listed.stream().map(entry -> entry.getKey().hashCode()).toList(),
        listed.stream().map(entry -> entry.getValue().floatValue()).toList());
  }
}
