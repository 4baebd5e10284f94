package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.tokens.Sampling;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;

/** The fields of a request body. Its prompt, and every value that no rule reads, is never kept. */
public final class ExchangeRequest {
  /** Fields that hold the caller's content. Only whether they hold anything is noted. */
  private static final Set<String> CONTENT =
      RequestFields.words(
          """
          messages input inputs instructions system suffix template context images image_data
          audio_data video_data input_ids input_embeds prompt_embeds input_prefix input_suffix
          input_extra documents prediction tools functions
          """);

  private static final List<String> LIST_LENGTHS =
      List.of("top_logprobs", "logprobs", "n_probs", "top_logprobs_num");

  private final ObjectNode fields;
  private final ApiShape api;

  private ExchangeRequest(ObjectNode fields) {
    this.fields = fields;
    this.api = apiOf(fields);
  }

  /** Reads a body as it went to the server. */
  public static ExchangeRequest parse(byte[] body) throws UnreadableException {
    return parse(body, 0, body.length);
  }

  public static ExchangeRequest parse(byte[] body, int offset, int length)
      throws UnreadableException {
    return parse(new ByteArrayInputStream(body, offset, length), Lease.unlimited());
  }

  /** The same, charging {@code memory} for all that the request holds. */
  public static ExchangeRequest parse(InputStream body, Lease memory) throws UnreadableException {
    return new JsonParsers(memory).object(body, parser -> read(parser, memory));
  }

  /** Reads the object that starts at the parser's current token. */
  static ExchangeRequest read(JsonParser parser, Lease memory)
      throws IOException, UnreadableException {
    return read(parser, memory, false);
  }

  /** The same for a recording, which may have left the body in a batch line's envelope. */
  static ExchangeRequest readRecorded(JsonParser parser, Lease memory)
      throws IOException, UnreadableException {
    return read(parser, memory, true);
  }

  private static ExchangeRequest read(JsonParser parser, Lease memory, boolean mayBeWrapped)
      throws IOException, UnreadableException {
    ExchangeRequest body = null;
    Tab held = new Tab(memory);
    Trees trees = new Trees(held);
    ObjectNode fields = JsonNodeFactory.instance.objectNode();
    for (String name; (name = Json.member(parser)) != null; ) {
      if (parser.hasToken(JsonToken.VALUE_NULL)) {
        fields.remove(name);
      } else if (mayBeWrapped && name.equals("body") && parser.isExpectedStartObjectToken()) {
        body = read(parser, memory);
        fields.put(name, true);
      } else if (name.equals("prompt")) {
        fields.set(name, IntNode.valueOf(countPrompts(parser)));
      } else if (CONTENT.contains(name)
          || (name.equals("text") && !parser.isExpectedStartObjectToken())) {
        boolean filled = !parser.isExpectedStartArrayToken() || Json.length(parser) > 0;
        parser.skipChildren();
        fields.set(name, BooleanNode.valueOf(filled));
      } else {
        trees.set(fields, name, trees.setting(name, parser));
      }
    }
    held.settle();
    return body == null || fields.has("prompt") || CONTENT.stream().anyMatch(fields::has)
        ? new ExchangeRequest(fields)
        : body;
  }

  /**
   * The body that an SDK sends for this record of a call: it merges {@code extra_body} in. One that
   * reaches a server unmerged is ignored by most and honoured by some, so it stays an unknown
   * field.
   */
  ExchangeRequest asSentBySdk() {
    if (!(fields.get("extra_body") instanceof ObjectNode extra)) {
      return this;
    }
    ObjectNode merged = fields.objectNode().setAll(fields);
    merged.remove("extra_body");
    return new ExchangeRequest(merged.setAll(extra));
  }

  /** The shape that the request suggests. Some native requests are only told by their response. */
  public ApiShape api() {
    return api;
  }

  public boolean streams() {
    return fields.path("stream").asBoolean(api == ApiShape.OLLAMA_NATIVE);
  }

  public boolean hasTools() {
    return !RequestFields.isOff(fields.path("tools"))
        || !RequestFields.isOff(fields.path("functions"));
  }

  /** Whether the caller asked for logprobs, with or without alternatives. */
  public boolean asksForLogprobs() {
    for (JsonNode included : fields.path("include")) {
      if (included.asText().endsWith("logprobs")) {
        return true;
      }
    }
    return fields.path("logprobs").isNumber()
        || fields.path("logprobs").asBoolean()
        || fields.path("return_logprob").asBoolean()
        || fields.path("parameters").path("details").asBoolean()
        || listLength() > 0;
  }

  /** The settings that a deployment will serve it with, as far as they are known beforehand. */
  public Sampling sampling(DeploymentProfile profile) {
    return new Settings(profile, this, Settings.Evidence.none(api)).sampling();
  }

  /** Whether it has penalties, a bias or a mask that can be replayed, given the tokens' ids. */
  public boolean needsReplay(DeploymentProfile profile) {
    Settings settings = new Settings(profile, this, Settings.Evidence.none(api));
    return settings.adjustments() != null
        || (settings.bias().range() > 0 && settings.sampling().getExcuse() == null);
  }

  ObjectNode fields() {
    return fields;
  }

  /** How many alternatives it asks for; -1 if it doesn't say. */
  int listLength() {
    for (String name : LIST_LENGTHS) {
      if (fields.path(name).isNumber()) {
        return fields.path(name).asInt();
      }
    }
    return fields.path("parameters").path("top_n_tokens").asInt(-1);
  }

  /** Whether it has this field, with any value but the one that changes nothing. */
  public boolean overrides(String field, boolean usual) {
    return fields.has(field) && !fields.get(field).equals(BooleanNode.valueOf(usual));
  }

  public boolean echoesPrompt() {
    return fields.path("echo").asBoolean();
  }

  /** Whether the reply will end with a count of its tokens. */
  boolean expectsUsage() {
    return !streams() || fields.path("stream_options").path("include_usage").asBoolean();
  }

  /**
   * Whether tokens may be missing from the stream, where a parser holds back the text that it can't
   * yet place. Asking for ids makes vLLM send them all the same.
   *
   * @param parsed whether the reply has shown a parser at work
   */
  boolean mayLoseTokens(boolean parsed) {
    return streams()
        && (!fields.path("include_reasoning").asBoolean(true)
            || ((parsed || hasTools()) && !fields.path("return_token_ids").asBoolean()));
  }

  boolean hasSeveralPrompts() {
    return fields.path("prompt").asInt() > 1;
  }

  /** An array of numbers is one prompt, already tokenised. */
  private static int countPrompts(JsonParser parser) throws IOException {
    int prompts = 0;
    if (Json.isArray(parser)) {
      while (Json.element(parser)) {
        prompts += parser.currentToken().isNumeric() ? 0 : 1;
        parser.skipChildren();
      }
    }
    return Math.max(prompts, 1);
  }

  private static ApiShape apiOf(ObjectNode fields) {
    if (fields.has("inputs")) {
      return ApiShape.TGI_NATIVE;
    }
    if (fields.has("options")) {
      return ApiShape.OLLAMA_NATIVE;
    }
    if (fields.has("messages")) {
      return ApiShape.CHAT;
    }
    if (fields.has("sampling_params")
        || fields.has("input_ids")
        || fields.path("text").isBoolean()) {
      return ApiShape.SGLANG_NATIVE;
    }
    if (fields.has("input") || fields.has("previous_response_id")) {
      return ApiShape.RESPONSES;
    }
    return fields.has("n_probs") || fields.has("n_predict")
        ? ApiShape.LLAMACPP_NATIVE
        : ApiShape.COMPLETIONS;
  }
}
