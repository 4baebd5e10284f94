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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One request with logprobs added, and the way to take them out of its reply. */
final class Injection {
  private static final String AS_CHAT = ",\"logprobs\":true,\"top_logprobs\":5}";
  private static final String AS_COMPLETIONS = ",\"logprobs\":5}";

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

  /** Null if we don't know all that asking would change in the reply, or there is no room. */
  static @Nullable Injection of(
      Injector injector,
      Engine engine,
      String path,
      ExchangeRequest original,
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
      return new Injection(injector, engine, original, asking(original.api(), body), memory);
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

  /** What strips the reply; null if it is an error, or is compressed against our wishes. */
  @Nullable MemberFilter answered(HttpClientResponse response) {
    body = Buffer.buffer(0);
    if (response.statusCode() / 100 != 2) {
      return null;
    }
    injector.accepted();
    if (!Headers.coding(response.headers()).equals(ContentDecoder.IDENTITY)) {
      return null;
    }
    ApiShape api = original.api();
    boolean omitted =
        api == ApiShape.OLLAMA_NATIVE
            || (api == ApiShape.CHAT && engine.has(Engine.Trait.OMITS_ABSENT_LOGPROBS));
    return new MemberFilter(
        api == ApiShape.OLLAMA_NATIVE ? null : "choices",
        Set.of("logprobs"),
        !omitted,
        Headers.isStream(response.headers()));
  }

  /** The server answered 4xx. This also releases the injection. */
  void refused() {
    injector.refused();
    release();
  }

  void release() {
    injector.release();
  }

  /** Splices rather than writes anew, so that a schema's order and a seed's digits survive. */
  private static Buffer asking(ApiShape api, KeptBody body) {
    byte[] bare =
        new MemberFilter(null, Set.of("logprobs", "top_logprobs"), false, false)
            .apply(body.joined());
    int closingBrace = bare.length - 1;
    while (closingBrace > 0 && bare[closingBrace] != '}') {
      closingBrace--;
    }
    return Buffer.buffer(bare.length + AS_CHAT.length())
        .appendBytes(bare, 0, closingBrace)
        .appendString(api == ApiShape.COMPLETIONS ? AS_COMPLETIONS : AS_CHAT);
  }
}
