package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.schemas.tokens.Ending;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One JSON value of a response, whatever its shape. A count that it doesn't give is -1. */
final class Chunk {
  /** How a part's tokens relate to those that came before. */
  enum Repeats {
    NOTHING,
    /** SGLang's native stream, which may restate the whole choice each time. */
    PERHAPS_ALL,
    /** The event that closes one text of a Responses stream. */
    THIS_TEXT,
    /** A finished Responses object. */
    ALL
  }

  /** What the chunk says of one choice. */
  static final class Part {
    int index = -1;

    /** Tells the results of a batch apart where there is no index. */
    @Nullable String key;

    List<TokenEntry> tokens = List.of();
    Repeats repeats = Repeats.NOTHING;

    /** Whether the lists are maps keyed by spelling, as in legacy completions. */
    boolean keyedBySpelling;

    /** Whether this is a piece of a stream and not a whole result. */
    boolean streamed;

    /** The least number of tokens that its content shows. */
    int shown;

    /** How many tokens the choice has generated so far. */
    int generated = -1;

    /** Whether a reasoning or tool parser made its content. Those swallow tokens in a stream. */
    boolean parsed;

    /** The ids in its prompt, or those of them that its lists mention. They are never published. */
    @Nullable IdSet prompt;

    @Nullable Ending ending;
  }

  /** Null for an error or anything else that is no known shape. */
  @Nullable ApiShape api;

  /** Whether it has {@code choices}, if only none, as the chunk that ends a stream may. */
  boolean hasChoices;

  /** Whether it reports an error. */
  boolean failed;

  /** The server's id for the request. */
  @Nullable String id;

  final List<Part> parts = new ArrayList<>(1);
  @Nullable String model;
  @Nullable String fingerprint;

  /** The settings that the server says it used. */
  @Nullable JsonNode echo;

  long echoHeapSize;

  int promptTokens = -1;

  /** The ids in the prompt of all its choices. */
  @Nullable IdSet prompt;

  /** Tokens generated so far, over all choices. */
  int generated = -1;
}
