package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.exchanges.ApiShape;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import java.io.ByteArrayInputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One request with logprobs and token ids added, and the way to take them out of its reply. */
final class Injection {
  private static final String LIST_LENGTH = "5";
  private static final String RETURN_IDS = "return_token_ids";
  private static final String PROMPT_IDS = "prompt_token_ids";
  private static final Set<String> LOGPROBS = Set.of("logprobs");
  private static final Set<String> LOGPROBS_AND_IDS = Set.of("logprobs", "token_ids", PROMPT_IDS);

  private static final int COPIES_TO_SPLICE = 3;

  private final Injector injector;
  private final Engine engine;
  private final ExchangeRequest original;
  private final ExchangeRequest request;
  private Buffer body;

  private Injection(
      Injector injector, Engine engine, ExchangeRequest original, Buffer body, Lease memory)
      throws UnreadableException {
    this.injector = injector;
    this.engine = engine;
    this.original = original;
    this.request = ExchangeRequest.parse(new ByteArrayInputStream(body.getBytes()), memory);
    this.body = body;
  }

  /**
   * Null if we don't know all that asking would change in the reply, or there is no room.
   *
   * @param replays whether to ask for the ids of the listed tokens too
   */
  static @Nullable Injection of(
      Injector injector,
      Engine engine,
      String path,
      ExchangeRequest original,
      boolean replays,
      KeptBody body,
      Lease memory) {
    // The route decides: llama.cpp's /completions takes the same body, and answers in its own
    // shape.
    boolean known =
        switch (original.api()) {
          case CHAT -> path.endsWith("/chat/completions");
          case COMPLETIONS -> path.endsWith("/v1/completions");
          case OLLAMA_NATIVE -> path.endsWith("/api/chat") || path.endsWith("/api/generate");
          default -> false;
        };
    // With echo, vLLM also lists alternatives for the prompt, in chat as in completions.
    if (!known || original.echoesPrompt()) {
      return null;
    }
    try (Lease copies = memory.part()) {
      memory.take(body.length());
      copies.take((long) COPIES_TO_SPLICE * body.length());
      Buffer asking = spliced(body, additions(engine, original, replays));
      return new Injection(injector, engine, original, asking, memory);
    } catch (UnreadableException | OverBudgetException e) {
      return null;
    }
  }

  ExchangeRequest original() {
    return original;
  }

  ExchangeRequest request() {
    return request;
  }

  void sendTo(HttpClientRequest upstream) {
    upstream
        .putHeader(HttpHeaders.ACCEPT_ENCODING, ContentDecoder.IDENTITY)
        .putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(body.length()))
        .end(body);
  }

  /** What strips the reply; null if it is no success, or is compressed against our wishes. */
  @Nullable BodyFilter answered(HttpClientResponse response) {
    body = Buffer.buffer(0);
    if (response.statusCode() / 100 != 2) {
      return null;
    }
    injector.accepted();
    if (!Headers.coding(response.headers()).equals(ContentDecoder.IDENTITY)) {
      return null;
    }
    ApiShape api = original.api();
    boolean stream = Headers.isStream(response.headers());
    if (api == ApiShape.OLLAMA_NATIVE) {
      return new MemberFilter(null, LOGPROBS, false, stream);
    }
    if (!addsIds(engine, original)) {
      boolean omitted = api == ApiShape.CHAT && engine.has(Engine.Trait.OMITS_ABSENT_LOGPROBS);
      return new MemberFilter("choices", LOGPROBS, !omitted, stream);
    }
    // Unasked, vLLM has these members too, as nulls. Chat has the prompt's ids beside the choices.
    BodyFilter filter = new MemberFilter("choices", LOGPROBS_AND_IDS, true, stream);
    if (api == ApiShape.CHAT) {
      filter = filter.andThen(new MemberFilter(null, Set.of(PROMPT_IDS), true, stream));
    }
    return api == ApiShape.CHAT && stream ? filter.andThen(new EmptyEventFilter()) : filter;
  }

  /** The server answered with an error. This also releases the injection. */
  void retrying(int status) {
    injector.retrying(status);
    release();
  }

  void release() {
    injector.release();
  }

  /** The ids that a client has asked for are its own, and stay in the reply. */
  private static boolean addsIds(Engine engine, ExchangeRequest request) {
    return engine.has(Engine.Trait.RETURNS_TOKEN_IDS) && !request.overrides(RETURN_IDS, false);
  }

  /** The request's new members, with their values as JSON. */
  private static Map<String, String> additions(
      Engine engine, ExchangeRequest request, boolean replays) {
    Map<String, String> members = new LinkedHashMap<>();
    if (request.api() == ApiShape.COMPLETIONS) {
      members.put("logprobs", LIST_LENGTH);
    } else {
      members.put("logprobs", "true");
      members.put("top_logprobs", LIST_LENGTH);
    }
    if (addsIds(engine, request)) {
      members.put(RETURN_IDS, "true");
    }
    // This costs the spellings in a finding, so it is only for replays, which need the rivals' ids.
    if (replays) {
      members.put("return_tokens_as_token_ids", "true");
    }
    return members;
  }

  /** Splices rather than writes anew, so that a schema's order and a seed's digits survive. */
  private static Buffer spliced(KeptBody body, Map<String, String> additions) {
    byte[] bare = new MemberFilter(null, additions.keySet(), false, false).apply(body.joined());
    int closingBrace = bare.length - 1;
    while (closingBrace > 0 && bare[closingBrace] != '}') {
      closingBrace--;
    }
    StringBuilder tail = new StringBuilder();
    additions.forEach((name, value) -> tail.append(",\"" + name + "\":" + value));
    tail.append('}');
    return Buffer.buffer(bare.length + tail.length())
        .appendBytes(bare, 0, closingBrace)
        .appendString(tail.toString());
  }
}
