package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.schemas.tokens.TokenColumns.FLOOR;
import static io.fleetwatch.schemas.tokens.TokenColumns.MAX_TOKENS;
import static io.fleetwatch.schemas.tokens.TokenColumns.TIE;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.exchanges.Engine.Trait;
import io.fleetwatch.producers.exchanges.Settings.Evidence;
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
  private @Nullable Reason excuse;
  private long echoHeapSize;
  private long heldHeapSize;
  private boolean shapeSeen;
  private boolean hasTokens;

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
  }

  /** What it keeps of the response: the server's settings, and the records that wait for them. */
  long heapSize() {
    return echoHeapSize + heldHeapSize;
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
    noteKind(token);
    if (isPlaceholder(token)) {
      token.logprob = Float.NaN;
    }
    token.blind = !(token.gap() > TIE) && mayHideBetter(token, keyedBySpelling);
    LogitBias bias = settings.bias();
    if (!hasTokens && bias.range() > 0 && bias.complete() && token.hasIds()) {
      replayed = bias;
    }
    hasTokens = true;
    if (replayed != null) {
      replayed.replay(token);
    }
    // Waiting for one more token lets a full record be the last, where nobody is in a hurry.
    if (choice.unpacked() == MAX_TOKENS) {
      flush(choice);
    }
    boolean suspect = isSuspect(token, choice.position());
    // Where an echoed prompt can't be told from the reply, any token's text may be the prompt's.
    TextPolicy policy = excuse == Reason.ECHO ? TextPolicy.NONE : profile.tokenText();
    choice.add(token, policy == TextPolicy.ALL || (suspect && policy == TextPolicy.DISPUTED));
    if (isLive() && (choice.unpacked() == MAX_TOKENS || (suspect && !choice.suspected))) {
      flush(choice);
    }
    choice.suspected |= suspect;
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
   * excuse what came before, so records wait for it.
   */
  void flush(Choice choice) {
    TokenBatch batch = stamped(choice.pack());
    held.add(batch);
    heldHeapSize += HeapSize.of(batch);
    boolean awaitsEcho =
        evidence.api() == ApiShape.LLAMACPP_NATIVE && evidence.echo().isMissingNode();
    if (!awaitsEcho || held.size() == MAX_HELD) {
      release();
    }
  }

  void finish(Choice choice, int unreported) {
    TokenBatch batch = stamped(choice.pack());
    batch.setLast(true);
    batch.setUnreported(unreported);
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
    boolean onlyItself = token.listed == 1 && token.values[0] == token.logprob;
    if (keyedBySpelling) {
      // A short map has lost an entry to another token with the same spelling.
      return token.listed < asked || (asked == 0 && onlyItself);
    }
    // A server that was asked for several and lists just the emitted token isn't ranking at all.
    boolean cutShort = token.offered == 1 && asked > 1;
    return onlyItself && (cutShort || settings.engine().has(Trait.CHAT_LISTS_EMITTED_FIRST));
  }

  private boolean isSuspect(TokenEntry token, int position) {
    Sampling sampling = settings.sampling();
    return sampling.getGreedy()
        && token.gap() > TIE + (replayed == null ? sampling.getBiasRange() : 0)
        && sampling.getExcuse() == null
        && excuse == null
        && position >= sampling.getJudgedFrom();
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
    batch.setSampling(sampling());
    out.accept(batch);
  }

  private Sampling sampling() {
    if (replayed == null && excuse == null) {
      return settings.sampling();
    }
    // Records that are already out share the resolved settings, so those must not change.
    Sampling sampling = Sampling.newBuilder(settings.sampling()).build();
    sampling.setBiasReplayed(replayed != null);
    if (excuse != null) {
      sampling.setExcuse(excuse.word());
    } else if (!settings.bias().equals(replayed)) {
      sampling.setExcuse(Reason.LOGIT_BIAS.word());
    }
    return sampling;
  }

  private static @Nullable String name(@Nullable String text) {
    return text == null || text.isEmpty() ? null : Json.shortened(text, MAX_NAME);
  }
}
