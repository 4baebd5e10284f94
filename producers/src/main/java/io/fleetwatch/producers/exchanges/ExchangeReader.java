package io.fleetwatch.producers.exchanges;

import io.fleetwatch.producers.exchanges.Chunk.Part;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one response, as JSON, server-sent events or NDJSON, into token records. Its bytes may be
 * split anywhere. Bad input never throws: it costs the tokens it held and leaves a {@link #fault}.
 *
 * <p>A record closes at 256 tokens and at the end. For the tap it also closes on {@link #flush} and
 * on a greedy choice's first suspect token; for every other origin the same exchange always gives
 * the same records, so that a repeat can be recognised. A reader is for one thread at a time.
 */
public final class ExchangeReader {
  /** How many tokens may wait for the length of an echoed prompt. */
  private static final int MAX_UNDECIDED = 1 << 16;

  private static final String UNRECOGNISED =
      "it is in no shape that Fleetwatch knows, so its tokens are not judged and may not be counted;"
          + " give the body as the server sent it";

  private final ExchangeRequest request;
  private final TokenRecordWriter recorder;
  private final Lease memory;
  private final Framer framer;
  private final JsonParsers json;
  private final Tab choicesMemory;
  private final Lease waitingMemory;
  private final NavigableMap<Integer, Choice> choices = new TreeMap<>();
  private final Map<String, Integer> indexesByKey = new HashMap<>();
  private int promptTokens = -1;
  private int generated = -1;
  private int undecided;
  private long undecidedHeapSize;
  private boolean announced;
  private boolean ended;
  private boolean hasChunks;
  private boolean recognised;
  private boolean serverFailed;
  private @Nullable String requestId;
  private @Nullable String fault;

  /**
   * A reader for a response whose size is already bounded.
   *
   * @param clock gives each record's time
   * @param out takes the records, on the thread that calls this reader
   */
  public ExchangeReader(
      DeploymentProfile profile,
      ExchangeRequest request,
      ExchangeContext context,
      InstantSource clock,
      Consumer<TokenBatch> out) {
    this(profile, request, context, clock, out, Lease.unlimited());
  }

  /**
   * The same, charging {@code budget} for all that it holds until its {@link #end}. When that has
   * no room, the reader stops reading and throws {@link OverBudgetException}; it can then be ended.
   */
  public ExchangeReader(
      DeploymentProfile profile,
      ExchangeRequest request,
      ExchangeContext context,
      InstantSource clock,
      Consumer<TokenBatch> out,
      Lease budget) {
    this.request = request;
    this.recorder = new TokenRecordWriter(profile, request, context, clock, out);
    this.memory = budget.part();
    this.framer = new Framer(this::read, this::noteFault, memory);
    this.json = new JsonParsers(memory);
    this.choicesMemory = new Tab(memory);
    this.waitingMemory = memory.part();
  }

  /** Names the replica, when only the response's headers tell. Call it before any record is out. */
  public void replica(@Nullable String replica) {
    recorder.replica(replica);
  }

  /**
   * Publishes a record without tokens if the request is sampled or has penalties, so that the audit
   * knows what is in flight. For the tap, the first {@link #feed} does this if nothing has yet.
   */
  public void announce() {
    if (!announced && !ended) {
      announced = true;
      recorder.announce();
    }
  }

  /** Notes the response's HTTP status, since a replica that fails unlike its peers is news. */
  public void status(int status) {
    if (status / 100 == 5) {
      recorder.fail();
    }
  }

  /** Reads more of the body, decompressed. The array is not kept. */
  public void feed(byte[] bytes, int offset, int length) {
    if (recorder.isLive()) {
      announce();
    }
    withinBudget(() -> framer.feed(bytes, offset, length));
  }

  public void feed(byte[] bytes) {
    feed(bytes, 0, bytes.length);
  }

  /** Takes a part of the response that has already been parsed. */
  void feed(Chunk chunk) {
    withinBudget(() -> take(chunk));
  }

  /** Publishes the tokens gathered so far, if the origin is the tap. */
  public void flush() {
    for (Choice choice : choices.values()) {
      if (recorder.isLive() && choice.unpacked() > 0) {
        recorder.flush(choice);
      }
    }
  }

  /**
   * Publishes every choice's last record, whether the body was complete, cut off, or never fed
   * because it was an HTTP error. Later calls on this reader do nothing.
   */
  public void end() {
    if (ended) {
      return;
    }
    withinBudget(framer::end);
    ended = true;
    if (isUnrecognised()) {
      noteFault(UNRECOGNISED);
    }
    if (choices.isEmpty()) {
      choices.put(0, new Choice(0));
    }
    settleEcho();
    // Usage counts all choices together, so what it shows to be missing goes to the first.
    long missing = generated - choices.values().stream().mapToLong(Choice::position).sum();
    if (missing > 0
        && choices.values().stream().anyMatch(c -> c.replay != null && c.replay.trustsHistory())) {
      recorder.excuse(Reason.PENALTY);
    }
    for (Choice choice : choices.values()) {
      recorder.finish(choice, generated > 0 ? (int) Math.max(0, missing) : choice.unreported());
      missing = 0;
    }
    choices.clear();
    memory.close();
  }

  /** The prompt's length by the server's count, or 0 if it gave none. */
  public int promptTokens() {
    return Math.max(0, promptTokens);
  }

  /** The id that the server gave the request, once the response has shown it. */
  public @Nullable String requestId() {
    return requestId;
  }

  /** Whether the body reported an error, which a stream can do after a status of 200. */
  public boolean serverFailed() {
    return serverFailed;
  }

  /** Whether the body has been JSON, and none of it a known kind of response or error. */
  public boolean isUnrecognised() {
    return hasChunks && !recognised;
  }

  /** The first thing that could not be read, if any. It never quotes the response. */
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  private void withinBudget(Runnable reading) {
    try {
      reading.run();
    } catch (OverBudgetException e) {
      framer.abandon(String.valueOf(e.getMessage()));
      throw e;
    }
  }

  void noteFault(String what) {
    fault = fault == null ? what : fault;
  }

  private void read(byte[] bytes, int offset, int length) throws UnreadableException {
    try (Tab scratch = new Tab(memory)) {
      take(json.<Chunk>object(bytes, offset, length, parser -> ChunkParser.read(parser, scratch)));
    }
  }

  private void take(Chunk chunk) {
    hasChunks = true;
    recognised |= chunk.api != null || chunk.hasChoices || chunk.failed;
    serverFailed |= chunk.failed;
    if (requestId == null && chunk.id != null && !chunk.id.isBlank()) {
      requestId = Json.shortened(chunk.id, Exchange.MAX_NAME);
    }
    recorder.learn(chunk);
    generated = Math.max(generated, chunk.generated);
    if (chunk.promptTokens > 0 && !request.hasSeveralPrompts()) {
      promptTokens = chunk.promptTokens;
    }
    for (Part part : chunk.parts) {
      int index = indexOf(part, chunk.api);
      if (index >= ChoiceParser.MAX_CHOICES) {
        noteFault(ChoiceParser.TOO_MANY);
      } else {
        Choice choice = choices.computeIfAbsent(index, Choice::new);
        // A whole reply shows too little of its length to be set against the server's count.
        take(choice, part, part.streamed || request.streams() || chunk.generated < 0);
        choice.chargeTo(choicesMemory);
      }
    }
    waitingMemory.resize(recorder.heapSize() + undecidedHeapSize);
  }

  /** The results of a native batch come in an array, and need not say which is which. */
  private int indexOf(Part part, @Nullable ApiShape api) {
    if (part.index >= 0) {
      return part.index;
    }
    if (part.key != null) {
      return indexesByKey.size() > ChoiceParser.MAX_CHOICES
          ? ChoiceParser.MAX_CHOICES
          : indexesByKey.computeIfAbsent(Json.shortened(part.key, 200), key -> choices.size());
    }
    return api == ApiShape.TGI_NATIVE && !request.streams() ? choices.size() : 0;
  }

  private void take(Choice choice, Part part, boolean countsShown) {
    recorder.learn(choice, part);
    List<TokenEntry> tokens = choice.receive(part, countsShown);
    if (part.streamed) {
      recorder.dropCopiedLists(tokens);
    }
    if (part.keyedBySpelling && request.echoesPrompt()) {
      choice.undecided.addAll(tokens);
      undecided += tokens.size();
      undecidedHeapSize += tokens.stream().mapToLong(TokenEntry::heapSize).sum();
      if (promptTokens >= 0 || undecided > MAX_UNDECIDED) {
        settleEcho();
      }
    } else {
      for (TokenEntry token : tokens) {
        recorder.record(choice, token, part.keyedBySpelling);
      }
    }
  }

  /** Drops an echoed prompt's positions. Nobody chose those tokens, so they must not be judged. */
  private void settleEcho() {
    if (undecided > 0 && promptTokens < 0) {
      recorder.excuse(Reason.ECHO);
    }
    for (Choice choice : choices.values()) {
      for (TokenEntry token : choice.undecided) {
        if (choice.dropped < promptTokens) {
          choice.dropped++;
        } else {
          recorder.record(choice, token, true);
        }
      }
      choice.undecided.clear();
    }
    undecided = 0;
    undecidedHeapSize = 0;
  }
}
