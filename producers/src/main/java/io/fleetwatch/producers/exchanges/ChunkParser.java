package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.exchanges.Chunk.Part;
import io.fleetwatch.producers.exchanges.Chunk.Repeats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses one JSON value of any response shape in a single pass, building no tree. Members come in
 * any order, so the shape is settled only at the end.
 */
final class ChunkParser {
  /** Reads the value of a member that no response shape has. */
  interface OtherMembers {
    void read(String name, JsonParser parser) throws IOException, UnreadableException;
  }

  private static final SerializableString[] USUAL_ORDER =
      Json.usualOrder("id", "object", "created", "model", "choices");

  private final JsonParser parser;
  private final OtherMembers others;
  private final Tab memory;
  private final Entries entries;
  private final Chunk chunk = new Chunk();

  /** The one choice of every shape that has no {@code choices}. */
  private final Part only = new Part();

  private final TokenEntry streamedList = new TokenEntry();
  private @Nullable TokenEntry streamedToken;
  private @Nullable String event;
  private @Nullable ObjectNode echo;

  private ChunkParser(JsonParser parser, Tab memory, OtherMembers others) {
    this.others = others;
    this.memory = memory;
    this.entries = new Entries(memory);
    this.parser = parser;
  }

  /** Reads the object that starts at the parser's current token. */
  static Chunk read(JsonParser parser, Tab memory) throws IOException, UnreadableException {
    return read(parser, memory, (name, value) -> value.skipChildren());
  }

  static Chunk read(JsonParser parser, Tab memory, OtherMembers others)
      throws IOException, UnreadableException {
    ChunkParser reader = new ChunkParser(parser, memory, others);
    reader.members();
    return reader.settle();
  }

  private void members() throws IOException, UnreadableException {
    for (String name; (name = Json.member(parser, USUAL_ORDER)) != null; ) {
      switch (name) {
        case "id" -> chunk.id = Json.text(parser);
        case "model" -> chunk.model = Json.text(parser);
        case "system_fingerprint" -> chunk.fingerprint = Json.text(parser);
        case "usage" -> usage();
        case "choices" -> {
          chunk.hasChoices = parser.isExpectedStartArrayToken();
          new ChoiceParser(parser, entries, memory).readAll(chunk);
        }
        case "prompt_token_ids" -> chunk.prompt = ChoiceParser.prompt(parser, memory);
        case "index" -> only.index = Json.natural(parser);
        case "logprobs" -> only.tokens = entries.tokens(parser);
        case "content", "delta", "thinking" -> only.shown |= Json.isFilled(parser) ? 1 : 0;
        case "message" -> message();
        case "response" -> response();
        case "type" -> event = Json.text(parser);
        case "output" -> output();
        case "error", "detail" -> {
          chunk.failed |= parser.isExpectedStartObjectToken() || Json.isFilled(parser);
          parser.skipChildren();
        }
        case "object" -> chunk.failed |= "error".equals(Json.text(parser));
        case "temperature", "top_p", "presence_penalty", "frequency_penalty" -> echoed(name);
        default -> nativeMember(name);
      }
    }
  }

  private void nativeMember(String name) throws IOException, UnreadableException {
    switch (name) {
      case "done" -> {
        chunk.api = ApiShape.OLLAMA_NATIVE;
        only.streamed = !parser.hasToken(JsonToken.VALUE_TRUE);
        parser.skipChildren();
      }
      case "eval_count" -> only.generated = Json.natural(parser);
      case "completion_probabilities" -> {
        chunk.api = ApiShape.LLAMACPP_NATIVE;
        only.tokens = entries.tokens(parser);
      }
      case "tokens_predicted" -> {
        chunk.api = ApiShape.LLAMACPP_NATIVE;
        only.generated = Json.natural(parser);
      }
      case "generation_settings" -> {
        long before = memory.total();
        chunk.echo = new Trees(memory).settings(parser);
        chunk.echoHeapSize = memory.total() - before;
      }
      case "meta_info" -> metaInfo();
      case "generated_text" -> {
        chunk.api = ApiShape.TGI_NATIVE;
        only.shown |= Json.isFilled(parser) ? 1 : 0;
      }
      case "details" -> details();
      case "token" -> streamedToken = Json.isObject(parser) ? entries.token(parser) : null;
      case "top_tokens" -> Entries.list(parser, streamedList);
      default -> others.read(name, parser);
    }
  }

  private Chunk settle() {
    if (event != null && event.startsWith("response.")) {
      settleEvent(event);
    } else if (event != null && !chunk.hasChoices) {
      settleMessage(event);
    } else if (streamedToken != null) {
      // TGI's index counts tokens, not choices.
      chunk.api = ApiShape.TGI_NATIVE;
      streamedToken.listFrom(streamedList);
      only.index = 0;
      only.tokens = List.of(streamedToken);
      only.streamed = true;
    }
    if (chunk.api == ApiShape.RESPONSES) {
      chunk.echo = echo;
    }
    if (chunk.api != null && chunk.api != ApiShape.CHAT && chunk.api != ApiShape.COMPLETIONS) {
      chunk.parts.add(only);
    }
    memory.add(
        2L * HeapSize.OBJECT * (1 + chunk.parts.size())
            + HeapSize.of(chunk.id)
            + HeapSize.of(chunk.model)
            + HeapSize.of(chunk.fingerprint)
            + HeapSize.of(only.key)
            + (streamedToken == null ? 0 : streamedToken.heapSize()));
    return chunk;
  }

  private void settleEvent(String type) {
    chunk.api = ApiShape.RESPONSES;
    chunk.failed |= type.equals("response.failed");
    if (type.endsWith(".delta")) {
      only.streamed = true;
    } else if (only.repeats == Repeats.NOTHING && type.endsWith("_text.done")) {
      only.repeats = Repeats.THIS_TEXT;
    } else {
      only.repeats = Repeats.ALL;
    }
  }

  /** Anthropic's Messages API takes chat's settings, and has one choice and no logprobs. */
  private void settleMessage(String type) {
    switch (type) {
      case "error" -> chunk.failed = true;
      case "message", "message_start", "message_delta", "content_block_delta" -> {
        chunk.api = ApiShape.CHAT;
        // Its index counts blocks of content, not choices.
        only.index = 0;
        only.streamed = !type.equals("message");
        only.shown |= type.equals("content_block_delta") ? 1 : 0;
        chunk.parts.add(only);
      }
      default -> {}
    }
  }

  /** Ollama's message, or the one that opens a Messages stream, whose usage is only a start. */
  private void message() throws IOException {
    if (Json.isObject(parser)) {
      for (String name; (name = Json.member(parser)) != null; ) {
        switch (name) {
          case "id" -> chunk.id = Json.text(parser);
          case "model" -> chunk.model = Json.text(parser);
          case "content", "thinking", "tool_calls" -> only.shown |= Json.isFilled(parser) ? 1 : 0;
          default -> parser.skipChildren();
        }
      }
    }
  }

  private void usage() throws IOException {
    if (Json.isObject(parser)) {
      for (String name; (name = Json.member(parser)) != null; ) {
        switch (name) {
          case "prompt_tokens" -> chunk.promptTokens = Json.natural(parser);
          case "completion_tokens", "output_tokens" -> chunk.generated = Json.natural(parser);
          default -> parser.skipChildren();
        }
      }
    }
  }

  /** Ollama's text, or the object that a Responses event wraps. */
  private void response() throws IOException, UnreadableException {
    if (parser.isExpectedStartObjectToken()) {
      members();
    } else {
      only.shown |= Json.isFilled(parser) ? 1 : 0;
    }
  }

  private void echoed(String name) throws IOException {
    double value = Json.number(parser);
    if (!Double.isNaN(value)) {
      echo = echo == null ? JsonNodeFactory.instance.objectNode() : echo;
      echo.put(name, value);
    }
  }

  private void output() throws IOException, UnreadableException {
    if (parser.isExpectedStartArrayToken()) {
      chunk.api = ApiShape.RESPONSES;
      only.repeats = Repeats.ALL;
      only.tokens = new ArrayList<>();
    }
    outputItems();
  }

  /** Items hold parts under {@code content}, and the parts hold the logprobs. */
  private void outputItems() throws IOException, UnreadableException {
    if (!Json.isArray(parser)) {
      return;
    }
    while (Json.element(parser)) {
      if (Json.isObject(parser)) {
        for (String name; (name = Json.member(parser)) != null; ) {
          switch (name) {
            case "content" -> outputItems();
            case "logprobs" -> only.tokens.addAll(entries.tokens(parser));
            default -> parser.skipChildren();
          }
        }
      }
    }
  }

  private void metaInfo() throws IOException, UnreadableException {
    if (!Json.isObject(parser)) {
      return;
    }
    chunk.api = ApiShape.SGLANG_NATIVE;
    only.repeats = Repeats.PERHAPS_ALL;
    List<TokenEntry> lists = List.of();
    for (String name; (name = Json.member(parser)) != null; ) {
      switch (name) {
        case "id" -> only.key = Json.text(parser);
        case "completion_tokens" -> only.generated = Json.natural(parser);
        case "output_token_logprobs" -> only.tokens = entries.tokens(parser);
        case "output_top_logprobs" -> lists = entries.lists(parser);
        default -> parser.skipChildren();
      }
    }
    chunk.id = only.key;
    Entries.zip(only.tokens, lists);
  }

  private void details() throws IOException, UnreadableException {
    if (!Json.isObject(parser)) {
      return;
    }
    List<TokenEntry> lists = List.of();
    for (String name; (name = Json.member(parser)) != null; ) {
      switch (name) {
        case "generated_tokens" -> only.generated = Json.natural(parser);
        case "top_tokens" -> lists = entries.lists(parser);
        case "tokens" -> {
          chunk.api = ApiShape.TGI_NATIVE;
          only.tokens = entries.tokens(parser);
        }
        default -> parser.skipChildren();
      }
    }
    Entries.zip(only.tokens, lists);
  }
}
