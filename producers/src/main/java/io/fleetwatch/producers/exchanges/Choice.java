package io.fleetwatch.producers.exchanges;

import io.fleetwatch.producers.exchanges.Chunk.Part;
import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One choice of an exchange: how far it has got, and the tokens not yet in a record. */
final class Choice {
  /** Keeps the largest possible record under the size that the pipeline accepts. */
  private static final int MAX_TEXT = 128;

  private static final int EMPTY_HEAP_SIZE = 1536;

  final int index;

  /** Tokens that may belong to an echoed prompt, until its length is known. */
  final List<TokenEntry> undecided = new ArrayList<>();

  /** How many positions of an echoed prompt have been dropped. */
  int dropped;

  boolean suspected;

  /** Set at its first token, if its penalties or mask are followed. */
  @Nullable ShiftReplay replay;

  /** The ids in its prompt, if they are known and needed. */
  @Nullable IdSet prompt;

  /** Whether tokens may have been generated that the reply has not shown. */
  boolean mayHaveGaps;

  private final TokenColumns.Packer packer = new TokenColumns.Packer();

  private List<TokenText> texts = new ArrayList<>();
  private final LoopWatch loops = new LoopWatch();
  private @Nullable List<Integer> nanLists;
  private @Nullable List<Integer> shortLists;
  private @Nullable Ending ending;
  private int firstPosition;
  private int received;
  private int receivedBeforeText;
  private int generated = -1;
  private long silent;
  private long unpackedHeapSize;
  private long mostUnpacked;
  private long charged;

  Choice(int index) {
    this.index = index;
  }

  /** The part's tokens that have not been seen before. */
  List<TokenEntry> receive(Part part, boolean countsShown) {
    List<TokenEntry> tokens = part.tokens;
    int repeated =
        switch (part.repeats) {
          case NOTHING -> 0;
          case PERHAPS_ALL -> received + tokens.size() <= part.generated ? 0 : received;
          case THIS_TEXT -> received > receivedBeforeText ? tokens.size() : 0;
          case ALL -> received > 0 ? tokens.size() : 0;
        };
    List<TokenEntry> fresh = new ArrayList<>();
    for (int i = repeated; i < tokens.size(); i++) {
      fresh.add(tokens.get(i).copy());
    }
    received += fresh.size();
    if (part.repeats == Chunk.Repeats.THIS_TEXT) {
      receivedBeforeText = received;
    }
    generated = Math.max(generated, part.generated);
    ending = part.ending != null ? part.ending : ending;
    silent += countsShown && tokens.isEmpty() ? part.shown : 0;
    return fresh;
  }

  /** Notes that the next token's list had no number in it. */
  void noteNanList() {
    nanLists = nanLists == null ? new ArrayList<>() : nanLists;
    nanLists.add(packer.size());
  }

  /** Notes that the next token's list has lost an entry. */
  void noteShortList() {
    shortLists = shortLists == null ? new ArrayList<>() : shortLists;
    shortLists.add(packer.size());
  }

  /** {@code best} is the index of the alternative whose text goes with the token's. */
  void add(TokenEntry token, boolean withText, int best) {
    loops.add(token);
    if (withText && (token.text != null || !token.opaque)) {
      TokenText text = new TokenText();
      text.setIndex(packer.size());
      text.setToken(spelling(token.text, token.id));
      text.setBestToken(
          best < 0 || (token.opaque && token.texts[best] == null)
              ? null
              : spelling(token.texts[best], token.ids[best]));
      texts.add(text);
      unpackedHeapSize += HeapSize.of(text);
    }
    packer.add(token.logprob, token.values, token.listed, token.blind);
    // The packer's arrays double as they grow, and stay for the next record.
    unpackedHeapSize +=
        (replay == null ? 2L : 6L)
            * Float.BYTES
            * (2 + Math.min(token.listed, TokenColumns.MAX_ALTERNATIVES));
    mostUnpacked = Math.max(mostUnpacked, unpackedHeapSize);
  }

  /** Charges for the most that the choice has held so far. */
  void chargeTo(Tab memory) {
    long followed =
        (replay == null ? 0 : replay.history.heapSize()) + (prompt == null ? 0 : prompt.heapSize());
    long more = EMPTY_HEAP_SIZE + mostUnpacked + followed - charged;
    charged += more;
    memory.add(more);
  }

  /** The position of the next token. */
  int position() {
    return firstPosition + packer.size();
  }

  int unpacked() {
    return packer.size();
  }

  /**
   * Tokens without a logprob entry, by the server's count for this choice or else by its chunks.
   */
  int unreported() {
    long missing = generated >= 0 ? generated - position() : silent;
    return (int) Math.max(0, Math.min(missing, Integer.MAX_VALUE));
  }

  @Nullable Ending ending() {
    return ending == Ending.LENGTH && loops.isLooping() ? Ending.LOOP : ending;
  }

  /** Starts a record with the tokens gathered since the last one. */
  TokenBatch pack() {
    TokenBatch batch = new TokenBatch();
    batch.setChoice(index);
    batch.setFirstPosition(firstPosition);
    batch.setTexts(texts);
    firstPosition += packer.size();
    packer.packInto(batch);
    if (replay != null) {
      replay.packInto(batch);
    }
    batch.setNanLists(nanLists);
    nanLists = null;
    batch.setShortLists(shortLists);
    shortLists = null;
    texts = new ArrayList<>();
    unpackedHeapSize = 0;
    return batch;
  }

  private static String spelling(@Nullable String text, int id) {
    if (text == null) {
      return id < 0 ? "" : "token_id:" + id;
    }
    // The mark keeps a token that was cut from looking like another.
    return text.length() <= MAX_TEXT ? text : Json.shortened(text, MAX_TEXT - 1) + "…";
  }
}
