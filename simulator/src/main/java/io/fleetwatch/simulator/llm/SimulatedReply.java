package io.fleetwatch.simulator.llm;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.simulator.llm.SimulatedModel.Candidate;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes one reply in OpenAI's chat or completions shape, streamed or whole. */
final class SimulatedReply {
  /** An emitted token, and the best words at its position. */
  private record Token(Candidate chosen, List<Candidate> listed) {}

  /**
   * What the request asked for.
   *
   * @param ids whether tokens are spelled as their ids
   * @param alternatives null when the request did not ask for logprobs
   */
  record Shape(boolean chat, boolean streamed, boolean ids, @Nullable Integer alternatives) {}

  private final HttpServerResponse response;
  private final boolean ids;
  private final boolean chat;
  private final boolean streamed;
  private final @Nullable Integer alternatives;
  private final String opening;
  private final List<Token> withheld = new ArrayList<>();
  private int emitted;

  SimulatedReply(
      HttpServerResponse response, String id, String model, String fingerprint, Shape shape) {
    this.response = response;
    this.chat = shape.chat();
    this.streamed = shape.streamed();
    this.ids = shape.ids();
    this.alternatives = shape.alternatives();
    String chatObject = streamed ? "chat.completion.chunk" : "chat.completion";
    this.opening =
        "{\"id\":\"%s\",\"object\":\"%s\",\"model\":%s,\"system_fingerprint\":%s"
            .formatted(
                id,
                chat ? chatObject : "text_completion",
                Json.encode(model),
                Json.encode(fingerprint));
    response.setChunked(streamed);
    response.putHeader("Content-Type", streamed ? "text/event-stream" : "application/json");
  }

  boolean abandoned() {
    return response.closed();
  }

  boolean congested() {
    return response.writeQueueFull();
  }

  int emitted() {
    return emitted;
  }

  void emit(List<Candidate> ranked, int rank) {
    Token token =
        new Token(ranked.get(rank), ranked.subList(0, alternatives == null ? 0 : alternatives));
    emitted++;
    if (streamed) {
      response.write("data: " + opening + choices(List.of(token), "null") + "}\n\n");
    } else {
      withheld.add(token);
    }
  }

  void end(int promptTokens) {
    String last =
        opening
            + choices(withheld, "\"length\"")
            + ",\"usage\":{\"prompt_tokens\":%s,\"completion_tokens\":%s,\"total_tokens\":%s}}"
                .formatted(promptTokens, emitted, promptTokens + emitted);
    response.end(streamed ? "data: " + last + "\n\ndata: [DONE]\n\n" : last);
  }

  private String choices(List<Token> tokens, String finishReason) {
    String text = tokens.stream().map(token -> token.chosen().text()).collect(joining());
    String chatMember = streamed ? "\"delta\":{" : "\"message\":{\"role\":\"assistant\",";
    return ",\"choices\":[{\"index\":0,"
        + (chat ? chatMember + "\"content\":\"" + text + "\"}" : "\"text\":\"" + text + "\"")
        + ",\"logprobs\":"
        + logprobs(tokens)
        + ",\"finish_reason\":"
        + finishReason
        + "}]";
  }

  private String logprobs(List<Token> tokens) {
    if (alternatives == null || tokens.isEmpty()) {
      return "null";
    }
    if (chat) {
      return "{\"content\":[" + each(tokens, this::chatEntry) + "]}";
    }
    return "{\"tokens\":["
        + each(tokens, token -> quoted(token.chosen()))
        + "],\"token_logprobs\":["
        + each(tokens, token -> Float.toString(token.chosen().logprob()))
        + "],\"top_logprobs\":["
        + each(
            tokens, token -> "{" + each(token.listed(), c -> quoted(c) + ":" + c.logprob()) + "}")
        + "]}";
  }

  private String chatEntry(Token token) {
    return "{"
        + members(token.chosen())
        + ",\"top_logprobs\":["
        + each(token.listed(), listed -> "{" + members(listed) + "}")
        + "]}";
  }

  private String members(Candidate candidate) {
    return "\"token\":" + quoted(candidate) + ",\"logprob\":" + candidate.logprob();
  }

  /** The model's words need no escaping. */
  private String quoted(Candidate candidate) {
    return "\"" + (ids ? "token_id:" + candidate.word() : candidate.text()) + "\"";
  }

  private static <T> String each(List<T> items, Function<T, String> json) {
    return items.stream().map(json).collect(joining(","));
  }
}
