package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import io.fleetwatch.producers.exchanges.Chunk.Part;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Parses a choice's {@code collected} member, in which a collector inside a server sends columns.
 */
final class CollectedParser {
  private final JsonParser parser;
  private final Entries entries;
  private final Tab memory;
  private final List<int @Nullable []> listedIds = new ArrayList<>();
  private final Map<Integer, List<String>> texts = new HashMap<>();

  CollectedParser(JsonParser parser, Entries entries, Tab memory) {
    this.parser = parser;
    this.entries = entries;
    this.memory = memory;
  }

  void read(Part part) throws IOException, UnreadableException {
    if (!Json.isObject(parser)) {
      return;
    }
    List<TokenEntry> lists = List.of();
    int[] ids = null;
    for (String name; (name = Json.member(parser)) != null; ) {
      switch (name) {
        case "logprobs" -> part.tokens = entries.logprobs(parser);
        case "top_logprobs" -> lists = entries.valueLists(parser);
        case "ids" -> ids = Entries.ids(parser, memory);
        case "top_ids" -> listedIds();
        case "in_prompt" -> part.prompt = IdSet.read(parser, memory);
        case "texts" -> texts();
        default -> parser.skipChildren();
      }
    }
    Entries.identify(Entries.zip(part.tokens, lists), ids);
    for (int i = 0; i < part.tokens.size(); i++) {
      complete(part.tokens.get(i), i, listedIds.size() == part.tokens.size());
    }
  }

  private void complete(TokenEntry token, int position, boolean hasListedIds) {
    token.opaque = true;
    int[] ids = hasListedIds ? listedIds.get(position) : null;
    // A value that was not a number is not listed, and the ids after it would be out of step.
    if (ids != null && ids.length == token.listed && token.listed == token.offered) {
      System.arraycopy(ids, 0, token.ids, 0, ids.length);
    }
    List<String> pair = texts.getOrDefault(position, List.of());
    token.text = pair.isEmpty() ? null : pair.get(0);
    if (pair.size() > 1 && token.listed > 0) {
      token.texts[token.best()] = pair.get(1);
    }
  }

  private void listedIds() throws IOException, UnreadableException {
    if (Json.isArray(parser)) {
      while (Json.element(parser)) {
        memory.add(HeapSize.OBJECT);
        listedIds.add(Entries.ids(parser, memory));
      }
    }
  }

  private void texts() throws IOException {
    if (!Json.isObject(parser)) {
      return;
    }
    for (String position; (position = Json.member(parser)) != null; ) {
      List<String> pair = new ArrayList<>(2);
      if (Json.isArray(parser)) {
        for (int i = 0; Json.element(parser); i++) {
          String text = Json.text(parser);
          if (text != null && i == pair.size() && i < 2) {
            pair.add(text);
            memory.add(HeapSize.of(text));
          }
        }
      }
      memory.add(2L * HeapSize.OBJECT);
      texts.put(TokenEntry.parseId(position, 0), pair);
    }
  }
}
