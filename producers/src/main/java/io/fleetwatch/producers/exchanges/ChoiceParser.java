package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import io.fleetwatch.producers.exchanges.Chunk.Part;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Parses the {@code choices} of OpenAI's chat and completions shapes. */
final class ChoiceParser {
  static final int MAX_CHOICES = 4096;
  static final String TOO_MANY = "over the limit of " + MAX_CHOICES + " choices";

  private final JsonParser parser;
  private final Entries entries;

  ChoiceParser(JsonParser parser, Entries entries) {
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

  /** Whether a message or a delta carries anything that the model generated. */
  static boolean hasContent(JsonParser parser) throws IOException {
    boolean found = false;
    if (Json.isObject(parser)) {
      for (String name; (name = Json.member(parser)) != null; ) {
        switch (name) {
          case "content", "reasoning_content", "reasoning", "thinking", "refusal", "tool_calls" ->
              found |= Json.isFilled(parser);
          default -> parser.skipChildren();
        }
      }
    }
    return found;
  }

  private Part choice(Chunk chunk) throws IOException, UnreadableException {
    Part part = new Part();
    ApiShape api = ApiShape.CHAT;
    for (String name; (name = Json.member(parser)) != null; ) {
      switch (name) {
        case "index" -> part.index = Json.natural(parser);
        case "logprobs" -> logprobs(part);
        case "token_ids" -> part.shown = Math.max(part.shown, Json.length(parser));
        case "delta" -> {
          part.streamed = true;
          part.shown = Math.max(part.shown, hasContent(parser) ? 1 : 0);
        }
        case "text" -> {
          api = ApiShape.COMPLETIONS;
          part.shown = Math.max(part.shown, Json.isFilled(parser) ? 1 : 0);
        }
        default -> parser.skipChildren();
      }
    }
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
