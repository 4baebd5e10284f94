package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonFactory;
import io.fleetwatch.producers.exchanges.Chunk.Part;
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

  private final ExchangeRequest request;
  private final TokenRecordWriter recorder;
  private final Framer framer = new Framer(this::read, this::noteFault);
  private final JsonFactory json;
  private final NavigableMap<Integer, Choice> choices = new TreeMap<>();
  private final Map<String, Integer> indexesByKey = new HashMap<>();
  private int promptTokens = -1;
  private int generated = -1;
  private int undecided;
  private boolean announced;
  private boolean ended;
  private @Nullable String fault;

  /**
   * @param clock gives each record's time
   * @param out takes the records, on the thread that calls this reader
   */
  public ExchangeReader(
      DeploymentProfile profile,
      ExchangeRequest request,
      ExchangeContext context,
      InstantSource clock,
      Consumer<TokenBatch> out) {
    this.request = request;
    this.recorder = new TokenRecordWriter(profile, request, context, clock, out);
    this.json = request.api() == ApiShape.COMPLETIONS ? Json.FREE_KEYS : Json.FACTORY;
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

  /** Reads more of the body, decompressed. The array is not kept. */
  public void feed(byte[] bytes, int offset, int length) {
    if (recorder.isLive()) {
      announce();
    }
    framer.feed(bytes, offset, length);
  }

  public void feed(byte[] bytes) {
    feed(bytes, 0, bytes.length);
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
    ended = true;
    framer.end();
    if (choices.isEmpty()) {
      choices.put(0, new Choice(0));
    }
    settleEcho();
    // Usage counts all choices together, so what it shows to be missing goes to the first.
    long missing = generated - choices.values().stream().mapToLong(Choice::position).sum();
    for (Choice choice : choices.values()) {
      recorder.finish(choice, generated > 0 ? (int) Math.max(0, missing) : choice.unreported());
      missing = 0;
    }
  }

  /** The first thing that could not be read, if any. It never quotes the response. */
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  /** The bytes held for an unfinished JSON value. A response that isn't streamed is one value. */
  public int buffered() {
    return framer.buffered();
  }

  private void noteFault(String what) {
    fault = fault == null ? what : fault;
  }

  private void read(byte[] bytes, int offset, int length) throws UnreadableException {
    Chunk chunk = Json.object(json, bytes, offset, length, (p, b, o) -> ChunkParser.read(p));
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
        take(choices.computeIfAbsent(index, Choice::new), part);
      }
    }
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

  private void take(Choice choice, Part part) {
    List<TokenEntry> tokens =
        choice.receive(part, part.streamed || (part.shown > 0 && request.streams()));
    if (part.streamed) {
      recorder.dropCopiedLists(tokens);
    }
    if (part.keyedBySpelling && request.echoesPrompt()) {
      choice.undecided.addAll(tokens);
      undecided += tokens.size();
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
  }
}
