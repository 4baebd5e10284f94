package io.fleetwatch.streams.tokens;

import static io.fleetwatch.schemas.tokens.TokenColumns.FLOOR;
import static io.fleetwatch.schemas.tokens.TokenColumns.TIE;

import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each token of a record exactly one verdict, from that record alone. */
public final class Judge {
  /** No other token can be likelier than one above a half. */
  private static final double MAJORITY = Math.log(0.5);

  /** The reasons that can differ from token to token. */
  private static final List<Reason> REASONS =
      List.of(Reason.BLIND_LIST, Reason.NO_LOGPROB, Reason.LOGIT_BIAS, Reason.MIN_TOKENS);

  private final TokenBatch batch;
  private final Sampling sampling;
  private final TokenColumns token;
  private final List<Violation> violations;
  private int nextText;

  private Judge(TokenBatch batch) {
    this.batch = batch;
    this.sampling = batch.getSampling();
    this.token = TokenColumns.of(batch);
    // Only suspect tokens have texts.
    this.violations = new ArrayList<>(batch.getTexts().size());
  }

  /** Judges a record whose columns have no {@link TokenColumns#fault}. */
  public static Judgement judge(TokenBatch batch) {
    Judge judge = new Judge(batch);
    return batch.getSampling().getGreedy() ? judge.greedy() : judge.sampled();
  }

  /**
   * The least that the emitted token can trail the best listed one by. A token at the floor has no
   * value of its own: it is only known to be no better than the last one listed.
   */
  static double sureGap(TokenColumns token) {
    float emitted = token.logprob();
    return (double) token.best()
        - (emitted <= FLOOR ? token.alternative(token.listed() - 1) : emitted);
  }

  private Judgement greedy() {
    int size = TokenColumns.size(batch);
    String excuse = sampling.getExcuse();
    if (excuse != null) {
      return new Judgement(
          0,
          0,
          batch.getUnreported(),
          size == 0 ? Map.of() : Map.of(excuse, (long) size),
          List.of());
    }
    int clean = 0;
    int[] doubts = new int[REASONS.size()];
    int judgedFrom = sampling.getJudgedFrom() - batch.getFirstPosition();
    boolean bestIsClean = judgedFrom <= 0 && sampling.getBiasRange() == 0;
    while (true) {
      clean += bestIsClean ? token.skipBest() : 0;
      if (!token.next()) {
        break;
      }
      Reason doubt = token.index() < judgedFrom ? Reason.MIN_TOKENS : doubt();
      if (doubt != null) {
        doubts[REASONS.indexOf(doubt)]++;
      } else if (!token.blind() && (double) token.best() - token.logprob() > TIE) {
        accuse(ViolationKind.GREEDY);
      } else {
        clean++;
      }
    }
    return new Judgement(clean, 0, batch.getUnreported(), byWord(doubts), violations);
  }

  /** Why the current greedy token can be neither cleared nor accused, if so. */
  private @Nullable Reason doubt() {
    if (Float.isNaN(token.logprob())) {
      return Reason.NO_LOGPROB;
    }
    double biasRange = sampling.getBiasRange();
    if (biasRange > 0) {
      boolean decided =
          !token.blind() && (sampling.getBiasReplayed() || sureGap(token) > biasRange + TIE);
      return decided ? null : Reason.LOGIT_BIAS;
    }
    if (token.blind()
        && (sampling.getLogprobs() == LogprobKind.LOGITS || token.logprob() <= MAJORITY)) {
      return Reason.BLIND_LIST;
    }
    return null;
  }

  private Judgement sampled() {
    SampledRules rules = new SampledRules(sampling);
    int judgedFrom = sampling.getJudgedFrom() - batch.getFirstPosition();
    while (rules.anyApplies()) {
      if (!rules.followsBestTokens()) {
        token.skipBest();
      }
      if (!token.next()) {
        break;
      }
      ViolationKind broken = token.index() < judgedFrom ? null : rules.brokenBy(token);
      if (broken != null) {
        accuse(broken);
      }
    }
    return new Judgement(0, TokenColumns.size(batch) - violations.size(), 0, Map.of(), violations);
  }

  private void accuse(ViolationKind kind) {
    // A collapsed run ends on a best token, which its list may leave out.
    float best = Math.max(token.best(), token.logprob());
    Violation violation = new Violation();
    violation.setKind(kind);
    violation.setPosition(batch.getFirstPosition() + token.index());
    violation.setLogprob(token.logprob());
    violation.setBestLogprob(best);
    violation.setGap(best - token.logprob());
    List<TokenText> texts = batch.getTexts();
    while (nextText < texts.size() && texts.get(nextText).getIndex() < token.index()) {
      nextText++;
    }
    if (nextText < texts.size() && texts.get(nextText).getIndex() == token.index()) {
      TokenText text = texts.get(nextText);
      violation.setToken(text.getToken());
      violation.setBestToken(best > token.best() ? text.getToken() : text.getBestToken());
    }
    violations.add(violation);
  }

  private static Map<String, Long> byWord(int[] counts) {
    Map<String, Long> words = new HashMap<>();
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] > 0) {
        words.put(REASONS.get(i).word(), (long) counts[i]);
      }
    }
    return words;
  }
}
