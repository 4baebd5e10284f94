package io.fleetwatch.app.check;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenText;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The verdicts on one exchange, gathered from its records by the same rules as the pipeline's. */
public final class Verdicts {
  private static final int CONTEXT_TOKENS = 8;

  /** With the tree and the text in which it is printed. */
  private static final long FINDING_HEAP_SIZE = 2048;

  /** A violation, and the text that led up to it. */
  record Finding(int choice, Violation violation, String before) {}

  final String id;
  final Map<String, Long> reasons = new TreeMap<>();
  long clean;
  long sampled;
  long unreported;
  boolean defaultsDeclared;
  private final Lease memory;
  private boolean cutShort;
  private final List<Finding> findings = new ArrayList<>();
  private final Map<Integer, List<TokenText>> previousTexts = new HashMap<>();

  public Verdicts(String id, Lease memory) {
    this.id = id;
    this.memory = memory;
  }

  /** Whether later records were left out, for want of memory to hold their violations. */
  public boolean isCutShort() {
    return cutShort;
  }

  public void add(TokenBatch batch) {
    if (cutShort) {
      return;
    }
    Judgement judgement = Judge.judge(batch);
    cutShort = !memory.tryTake(FINDING_HEAP_SIZE * judgement.violations().size());
    clean += judgement.clean();
    sampled += judgement.sampled();
    unreported += judgement.unreported();
    defaultsDeclared = batch.getDefaultsDeclared();
    judgement.unverifiable().forEach((reason, count) -> reasons.merge(reason, count, Long::sum));
    for (Violation violation : judgement.violations()) {
      int index = violation.getPosition() - batch.getFirstPosition();
      findings.add(new Finding(batch.getChoice(), violation, before(batch, index)));
    }
    previousTexts.put(batch.getChoice(), batch.getTexts());
  }

  /** In order of choice, then position, however the stream interleaved them. */
  List<Finding> findings() {
    findings.sort(Comparator.comparingInt(Finding::choice));
    return findings;
  }

  long unverifiable() {
    return reasons.values().stream().mapToLong(Long::longValue).sum();
  }

  long tokens() {
    return clean + sampled + unverifiable() + findings.size();
  }

  public ObjectNode json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", id)
            .put("tokens", tokens())
            .put("clean", clean)
            .put("unverifiable", unverifiable())
            .put("sampled", sampled)
            .put("unreported", unreported);
    reasons.forEach(json.putObject("reasons")::put);
    ArrayNode violations = json.putArray("violations");
    for (Finding finding : findings()) {
      Violation violation = finding.violation();
      violations
          .addObject()
          .put("kind", Records.word(violation.getKind()))
          .put("choice", finding.choice())
          .put("position", violation.getPosition())
          .put("token", violation.getToken())
          .put("logprob", violation.getLogprob())
          .put("best_token", violation.getBestToken())
          .put("best_logprob", violation.getBestLogprob())
          .put("gap", violation.getGap());
    }
    return json;
  }

  /** Records here have the text of all their tokens or of none. */
  private String before(TokenBatch batch, int index) {
    List<TokenText> earlier = previousTexts.getOrDefault(batch.getChoice(), List.of());
    StringBuilder text = new StringBuilder();
    for (int i = Math.max(index - CONTEXT_TOKENS, -earlier.size()); i < index; i++) {
      if (i < batch.getTexts().size()) {
        text.append((i < 0 ? earlier.get(earlier.size() + i) : batch.getTexts().get(i)).getToken());
      }
    }
    return text.toString();
  }
}
