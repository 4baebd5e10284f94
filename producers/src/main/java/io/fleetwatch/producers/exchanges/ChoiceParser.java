package io.fleetwatch.producers.exchanges;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import io.fleetwatch.producers.exchanges.Chunk.Part;
import io.fleetwatch.schemas.tokens.Ending;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the {@code choices} of OpenAI's chat and completions shapes. */
final class ChoiceParser {
  static final int MAX_CHOICES = 4096;
  static final String TOO_MANY = "over the limit of " + MAX_CHOICES + " choices";

  private static final SerializableString[] USUAL_ORDER =
      Json.usualOrder("index", "delta", "logprobs", "finish_reason");

  private final JsonParser parser;
  private final Entries entries;
  private final Tab memory;

  ChoiceParser(JsonParser parser, Entries entries, Tab memory) {
    this.memory = memory;
    this.parser = parser;
    this.entries = entries;
  }

  void readAll(Chunk chunk) throws IOException, UnreadableException {
    if (!Json.isArray(parser)) {
      return;
    }
    while (Json.element(parser)) {
      if (chunk.parts.size() == MAX_CHOICES) {
        throw new UnreadableException(TOO_MANY);
      }
      if (Json.isObject(parser)) {
        chunk.parts.add(choice(chunk));
      }
    }
  }

  /** Notes whether a message or a delta carries anything that the model generated. */
  private static void content(JsonParser parser, Part part) throws IOException {
    if (Json.isObject(parser)) {
      for (String name; (name = Json.member(parser)) != null; ) {
        switch (name) {
          case "content", "reasoning_content", "reasoning", "thinking", "refusal", "tool_calls" -> {
            if (Json.isFilled(parser)) {
              part.shown = Math.max(part.shown, 1);
              part.parsed |= !name.equals("content");
            }
          }
          default -> parser.skipChildren();
        }
      }
    }
  }

  /** No prompt is empty, so an empty list stands for one that the server has no ids for. */
  static @Nullable IdSet prompt(JsonParser parser, Tab memory)
      throws IOException, UnreadableException {
    IdSet ids = IdSet.read(parser, memory);
    return ids == null || ids.isEmpty() ? null : ids;
  }

  private static @Nullable Ending ending(@Nullable String reason) {
    return switch (requireNonNullElse(reason, "")) {
      case "", "abort" -> null;
      case "length" -> Ending.LENGTH;
      case "repetition" -> Ending.LOOP;
      case "error" -> Ending.ERROR;
      default -> Ending.STOP;
    };
  }

  private Part choice(Chunk chunk) throws IOException, UnreadableException {
    Part part = new Part();
    ApiShape api = ApiShape.CHAT;
    int[] ids = null;
    for (String name; (name = Json.member(parser, USUAL_ORDER)) != null; ) {
      switch (name) {
        case "index" -> part.index = Json.natural(parser);
        case "logprobs" -> logprobs(part);
        case "collected" -> new CollectedParser(parser, entries, memory).read(part);
        case "token_ids" -> {
          // vLLM has this member, if only as a null, just where it has generated something. That
          // may have no text, as the end token and half a character have none.
          part.shown = Math.max(part.shown, parser.hasToken(JsonToken.VALUE_NULL) ? 1 : 0);
          ids = Entries.ids(parser, memory);
        }
        case "message" -> content(parser, part);
        case "prompt_token_ids" -> part.prompt = prompt(parser, memory);
        case "finish_reason" -> part.ending = ending(Json.text(parser));
        case "delta" -> {
          part.streamed = true;
          content(parser, part);
        }
        case "text" -> {
          api = ApiShape.COMPLETIONS;
          part.shown = Math.max(part.shown, Json.isFilled(parser) ? 1 : 0);
        }
        default -> parser.skipChildren();
      }
    }
    part.shown = Math.max(part.shown, ids == null ? 0 : ids.length);
    Entries.identify(part.tokens, ids);
    chunk.api = api;
    part.index = part.index < 0 ? chunk.parts.size() : part.index;
    return part;
  }

  private void logprobs(Part part) throws IOException, UnreadableException {
    if (!Json.isObject(parser)) {
      return;
    }
    List<TokenEntry> legacy = List.of();
    List<TokenEntry> spellings = List.of();
    List<TokenEntry> lists = List.of();
    for (String name; (name = Json.member(parser)) != null; ) {
      switch (name) {
        case "reasoning_content" -> part.tokens = joined(entries.tokens(parser), part.tokens);
        case "content", "refusal" -> part.tokens = joined(part.tokens, entries.tokens(parser));
        case "token_logprobs" -> legacy = entries.logprobs(parser);
        case "tokens" -> spellings = entries.spellings(parser);
        case "top_logprobs" -> lists = entries.lists(parser);
        default -> parser.skipChildren();
      }
    }
    // Some servers send both forms of the same tokens.
    if (part.tokens.isEmpty() && !legacy.isEmpty()) {
      for (int i = 0; spellings.size() == legacy.size() && i < legacy.size(); i++) {
        legacy.get(i).name(spellings.get(i).text);
      }
      part.tokens = Entries.zip(legacy, lists);
      part.keyedBySpelling = true;
    }
  }

  private static List<TokenEntry> joined(List<TokenEntry> first, List<TokenEntry> second) {
    if (first.isEmpty() || second.isEmpty()) {
      return first.isEmpty() ? second : first;
    }
    List<TokenEntry> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
