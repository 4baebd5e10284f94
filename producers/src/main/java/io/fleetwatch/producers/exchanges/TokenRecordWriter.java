package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.schemas.tokens.TokenColumns.FLOOR;
import static io.fleetwatch.schemas.tokens.TokenColumns.MAX_TOKENS;
import static io.fleetwatch.schemas.tokens.TokenColumns.TIE;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.exchanges.Engine.Trait;
import io.fleetwatch.producers.exchanges.Settings.Evidence;
import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes an engine's quirks out of one exchange's tokens, and writes them into records. */
final class TokenRecordWriter {
  private static final int MAX_NAME = 200;
  private static final int MAX_HELD = 256;

  /** Rounding can lift the logprob of a certain token a little above zero, but not this far. */
  private static final double SURELY_A_LOGIT = 1e-2;

  private final DeploymentProfile profile;
  private final ExchangeRequest request;
  private final InstantSource clock;
  private final Consumer<TokenBatch> out;
  private final int asked;
  private final List<TokenBatch> held = new ArrayList<>();
  private ExchangeContext context;
  private Evidence evidence;
  private Settings settings;
  private @Nullable String model;
  private @Nullable LogitBias replayed;
  private @Nullable Adjustments followed;
  private @Nullable IdSet prompt;
  private @Nullable Reason excuse;
  private long echoHeapSize;
  private long heldHeapSize;
  private boolean shapeSeen;
  private boolean hasTokens;
  private boolean failed;

  TokenRecordWriter(
      DeploymentProfile profile,
      ExchangeRequest request,
      ExchangeContext context,
      InstantSource clock,
      Consumer<TokenBatch> out) {
    this.profile = profile;
    this.request = request;
    this.context = context;
    this.clock = clock;
    this.out = out;
    this.asked = request.listLength();
    this.evidence = Evidence.none(request.api());
    this.settings = new Settings(profile, request, evidence);
  }

  boolean isLive() {
    return context.origin() == Origin.TAP;
  }

  void replica(@Nullable String replica) {
    context = context.withReplica(replica);
  }

  /** Notes what a chunk is the first to show of the server, before its tokens are recorded. */
  void learn(Chunk chunk) {
    model = model != null ? model : name(chunk.model);
    ApiShape api = chunk.api != null && !shapeSeen ? chunk.api : evidence.api();
    shapeSeen |= chunk.api != null;
    String fingerprint =
        evidence.fingerprint() != null ? evidence.fingerprint() : name(chunk.fingerprint);
    JsonNode echo =
        evidence.echo().isMissingNode() && chunk.echo != null && chunk.echo.isObject()
            ? chunk.echo
            : evidence.echo();
    if (evidence.echo().isMissingNode()) {
      echoHeapSize = chunk.echoHeapSize;
    }
    revise(new Evidence(api, fingerprint, echo, evidence.logprobs()));
    if (chunk.prompt != null && needsPrompt()) {
      prompt = chunk.prompt;
    }
  }

  /** Notes what a part shows of its choice's history, before its tokens are recorded. */
  void learn(Choice choice, Chunk.Part part) {
    if (settings.adjustments() == null) {
      return;
    }
    if (part.prompt != null && choice.prompt == null && needsPrompt()) {
      choice.prompt = part.prompt;
    }
    choice.mayHaveGaps |= part.shown > part.tokens.size() || request.mayLoseTokens(part.parsed);
  }

  private boolean needsPrompt() {
    Adjustments adjustments = settings.adjustments();
    return adjustments != null && adjustments.repetition() != 1;
  }

  void fail() {
    failed = true;
  }

  /** What it keeps of the response: the server's settings, and the records that wait for them. */
  long heapSize() {
    return echoHeapSize + heldHeapSize + (prompt == null ? 0 : prompt.heapSize());
  }

  void excuse(Reason reason) {
    excuse = reason;
  }

  /** Drops the lists that a server copied from the first token of their chunk. */
  void dropCopiedLists(List<TokenEntry> chunk) {
    if (settings.engine().has(Trait.CHUNKS_REPEAT_FIRST_LIST) && evidence.api() == ApiShape.CHAT) {
      for (int i = 1; i < chunk.size(); i++) {
        if (chunk.get(i).listed > 0 && chunk.get(i).hasSameList(chunk.get(0))) {
          chunk.get(i).listed = 0;
          chunk.get(i).listDropped = true;
        }
      }
    }
  }

  void record(Choice choice, TokenEntry token, boolean keyedBySpelling) {
    // Waiting for one more token lets a full record be the last, where nobody is in a hurry.
    if (choice.unpacked() == MAX_TOKENS) {
      flush(choice);
    }
    if (Float.isNaN(token.logprob) && token.listed == 0 && token.offered > 1) {
      choice.noteNanList();
    }
    if (keyedBySpelling && token.listed < asked && !settings.sampling().getGreedy()) {
      choice.noteShortList();
    }
    noteKind(token);
    if (isPlaceholder(token)) {
      token.logprob = Float.NaN;
    }
    ShiftReplay replay = replay(choice, token);
    // A list that shows a better token has revealed one, unless a shift may explain that.
    token.blind = (replay != null || !(token.gap() > TIE)) && mayHideBetter(token, keyedBySpelling);
    ShiftReplay.Standing standing = replay != null ? replay.add(token) : replayBias(token);
    boolean suspect = standing.disputed() && isJudgedAsGreedy(choice.position());
    // Where an echoed prompt can't be told from the reply, any token's text may be the prompt's.
    TextPolicy policy = excuse == Reason.ECHO ? TextPolicy.NONE : profile.tokenText();
    choice.add(
        token,
        policy == TextPolicy.ALL || (suspect && policy == TextPolicy.DISPUTED),
        standing.disputed() && standing.rival() >= 0 ? standing.rival() : token.best());
    if (isLive() && (choice.unpacked() == MAX_TOKENS || (suspect && !choice.suspected))) {
      flush(choice);
    }
    choice.suspected |= suspect;
  }

  private @Nullable ShiftReplay replay(Choice choice, TokenEntry token) {
    Adjustments adjustments = settings.adjustments();
    if (choice.position() == 0 && adjustments != null) {
      followed = adjustments;
      choice.replay =
          ShiftReplay.start(adjustments, choice.prompt != null ? choice.prompt : prompt, token);
    }
    if (choice.replay != null && choice.mayHaveGaps) {
      choice.replay.history.mayHaveGaps();
    }
    return choice.replay;
  }

  /** A bias that stands alone is added to the values themselves. */
  private ShiftReplay.Standing replayBias(TokenEntry token) {
    LogitBias bias = settings.bias();
    if (!hasTokens && bias.range() > 0 && settings.biasIsExact() && token.hasIds()) {
      replayed = bias;
    }
    hasTokens = true;
    if (replayed != null) {
      replayed.replay(token);
    }
    boolean beaten = token.gap() > TIE + (replayed == null ? bias.range() : 0);
    return new ShiftReplay.Standing(-1, beaten && settings.sampling().getExcuse() == null);
  }

  /** Publishes the settings of a request that could disturb its neighbours. */
  void announce() {
    Sampling sampling = settings.sampling();
    if (!sampling.getGreedy() || !sampling.getPenalties().isEmpty()) {
      publish(stamped(new Choice(0).pack()));
    }
  }

  /**
   * llama.cpp's native stream echoes its settings only in its last chunk, and a penalty there would
   * excuse what came before, so records wait for it. Likewise only the final usage can show that a
   * penalty was replayed on too few tokens.
   */
  void flush(Choice choice) {
    TokenBatch batch = stamped(choice.pack());
    held.add(batch);
    heldHeapSize += HeapSize.of(batch);
    boolean awaitsEcho =
        evidence.api() == ApiShape.LLAMACPP_NATIVE && evidence.echo().isMissingNode();
    boolean awaitsUsage =
        choice.replay != null
            && choice.replay.trustsHistory()
            && (request.expectsUsage() || !isLive());
    if (!(awaitsEcho || awaitsUsage) || held.size() == MAX_HELD) {
      release();
    }
  }

  void finish(Choice choice, int unreported) {
    TokenBatch batch = stamped(choice.pack());
    batch.setLast(true);
    batch.setUnreported(unreported);
    batch.setEnding(failed ? Ending.ERROR : choice.ending());
    held.add(batch);
    release();
  }

  private void release() {
    held.forEach(this::publish);
    held.clear();
    heldHeapSize = 0;
  }

  private void revise(Evidence latest) {
    if (!latest.equals(evidence)) {
      evidence = latest;
      settings = new Settings(profile, request, latest);
    }
  }

  /** No logprob is positive, so a server that sends such a value is sending logits. */
  private void noteKind(TokenEntry token) {
    boolean positive =
        token.logprob > SURELY_A_LOGIT
            || (token.listed > 0 && token.values[token.best()] > SURELY_A_LOGIT);
    if (evidence.logprobs() == null && (token.linear || positive)) {
      LogprobKind kind = token.linear ? LogprobKind.PROCESSED : LogprobKind.LOGITS;
      revise(new Evidence(evidence.api(), evidence.fingerprint(), evidence.echo(), kind));
    }
  }

  /**
   * A true zero has an empty list only if nobody asked for one. A value at the floor means
   * something only beside a listed one that is above it.
   */
  private boolean isPlaceholder(TokenEntry token) {
    if (token.logprob <= FLOOR) {
      return token.listed == 0 || token.values[token.best()] <= FLOOR;
    }
    boolean zeroIsFalse = asked > 0 || settings.engine().has(Trait.ZERO_IS_A_PLACEHOLDER);
    return token.logprob == Float.POSITIVE_INFINITY
        || (token.logprob == 0 && token.listed == 0 && !token.listDropped && zeroIsFalse);
  }

  private boolean mayHideBetter(TokenEntry token, boolean keyedBySpelling) {
    Sampling sampling = settings.sampling();
    if (sampling.getChosenLists()
        || (token.isPadded() && sampling.getLogprobs() != LogprobKind.LOGITS)) {
      return true;
    }
    boolean onlyItself = token.listed == 1 && token.values[0] == token.logprob;
    if (keyedBySpelling) {
      // A short map has lost an entry to another token with the same spelling.
      return token.listed < asked || (asked == 0 && onlyItself);
    }
    // A server that was asked for several and lists just the emitted token isn't ranking at all.
    boolean cutShort = token.offered == 1 && asked > 1;
    return onlyItself && (cutShort || settings.engine().has(Trait.CHAT_LISTS_EMITTED_FIRST));
  }

  private boolean isJudgedAsGreedy(int position) {
    Sampling sampling = settings.sampling();
    return sampling.getGreedy() && excuse == null && position >= sampling.getJudgedFrom();
  }

  private TokenBatch stamped(TokenBatch batch) {
    batch.setTime(clock.instant());
    return batch;
  }

  private void publish(TokenBatch batch) {
    batch.setDeployment(profile.name());
    batch.setDefaultsDeclared(profile.defaults() != null);
    batch.setReplica(context.replica());
    batch.setRunId(context.runId());
    batch.setOrigin(context.origin());
    batch.setExchangeId(context.id());
    batch.setStartedAt(context.startedAt());
    batch.setSeesAllTraffic(context.seesAllTraffic());
    batch.setQuiet(context.quiet());
    batch.setModel(model);
    batch.setFingerprint(evidence.fingerprint());
    if (batch.getShifts() != null && (excuse != null || settings.adjustments() == null)) {
      // What came to light since excuses every token, so none of them is disputed any more.
      batch.setShifts(null);
      batch.setTexts(profile.tokenText() == TextPolicy.ALL ? batch.getTexts() : List.of());
    }
    batch.setSampling(
        sampling(batch.getShifts() != null && followed != null && followed.allowed() != null));
    out.accept(batch);
  }

  private Sampling sampling(boolean masked) {
    if (replayed == null && excuse == null && !masked) {
      return settings.sampling();
    }
    // Records that are already out share the resolved settings, so those must not change.
    Sampling sampling = Sampling.newBuilder(settings.sampling()).build();
    sampling.setBiasReplayed(replayed != null);
    sampling.setMasked(masked);
    if (excuse != null) {
      sampling.setExcuse(excuse.word());
    } else if (replayed != null && !settings.bias().equals(replayed)) {
      sampling.setExcuse(Reason.LOGIT_BIAS.word());
    }
    return sampling;
  }

  private static @Nullable String name(@Nullable String text) {
    return text == null || text.isEmpty() ? null : Json.shortened(text, MAX_NAME);
  }
}
