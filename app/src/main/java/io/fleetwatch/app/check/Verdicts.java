package io.fleetwatch.app.check;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenText;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.tokens.Judgement;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The verdicts on one exchange, gathered from its records by the same rules as the pipeline's. */
public final class Verdicts {
  private static final int CONTEXT_TOKENS = 8;

  /** With the tree and the text in which it is printed. */
  private static final long FINDING_HEAP_SIZE = 2048;

  /** A violation, and the text that led up to it. */
  record Finding(int choice, Violation violation, String before) {}

  final String id;
  final TokenCounts counts = VerdictSums.none();
  boolean defaultsDeclared;

  /** The replica that this exchange completed the proof against, in words, if it did. */
  @Nullable String hotReplica;

  private final SequenceJudge judge;
  private final Lease memory;
  private final List<Finding> findings = new ArrayList<>();
  private final Map<Integer, TokenBatch> previous = new HashMap<>();
  private boolean cutShort;

  /** Exchanges that share a judge add up to evidence about their replica. */
  public Verdicts(String id, SequenceJudge judge, Lease memory) {
    this.id = id;
    this.judge = judge;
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
    Judgement judgement = judge.judge(batch);
    cutShort = !memory.tryTake(FINDING_HEAP_SIZE * judgement.violations().size());
    judgement.addTo(counts);
    defaultsDeclared = batch.getDefaultsDeclared();
    if (judgement.replicaRunsHot()) {
      hotReplica =
          (batch.getReplica() == null ? "" : "replica " + batch.getReplica() + " of ")
              + "deployment "
              + batch.getDeployment();
    }
    Map<Integer, String> texts = judgement.violations().isEmpty() ? Map.of() : texts(batch);
    for (Violation violation : judgement.violations()) {
      findings.add(new Finding(batch.getChoice(), violation, before(violation, texts)));
    }
    previous.put(batch.getChoice(), batch);
  }

  /** In order of choice, then position, however the stream interleaved them. */
  List<Finding> findings() {
    findings.sort(Comparator.comparingInt(Finding::choice));
    return findings;
  }

  long tokens() {
    return VerdictSums.reported(counts);
  }

  public ObjectNode json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", id)
            .put("tokens", tokens())
            .put("clean", counts.getClean())
            .put("unverifiable", VerdictSums.unverifiable(counts))
            .put("sampled", counts.getSampled())
            .put("unreported", counts.getUnreported())
            .put("sampled_unreported", counts.getSampledUnreported())
            .put("judged", VerdictSums.judged(counts))
            .put("judged_share", VerdictSums.judgedShare(counts));
    if (hotReplica != null) {
      json.put(Judgement.HOT_REPLICA, hotReplica);
    }
    new TreeMap<>(counts.getUnverifiable()).forEach(json.putObject("reasons")::put);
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

  /** The texts of this record and its choice's previous one, by position. */
  private Map<Integer, String> texts(TokenBatch batch) {
    Map<Integer, String> texts = new HashMap<>();
    for (TokenBatch record : List.of(previous.getOrDefault(batch.getChoice(), batch), batch)) {
      for (TokenText text : record.getTexts()) {
        texts.put(record.getFirstPosition() + text.getIndex(), text.getToken());
      }
    }
    return texts;
  }

  private static String before(Violation violation, Map<Integer, String> texts) {
    StringBuilder before = new StringBuilder();
    for (int back = 1; back <= CONTEXT_TOKENS; back++) {
      String text = texts.get(violation.getPosition() - back);
      if (text == null) {
        break;
      }
      before.insert(0, text);
    }
    return before.toString();
  }
}
