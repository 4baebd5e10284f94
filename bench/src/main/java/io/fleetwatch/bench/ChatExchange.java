package io.fleetwatch.bench;

import java.util.SplittableRandom;
import java.util.StringJoiner;

/** A greedy chat exchange with five alternatives, in the shape that vLLM gives it. */
final class ChatExchange {
  static final int TOKENS = 200;

  private static final String[] WORDS = {" the", " river", " runs", " under", " stone"};

  private ChatExchange() {}

  static String request(String model, boolean stream) {
    return """
    {"model":"%s","messages":[{"role":"user","content":"Tell me about the river."}],\
    "temperature":0,"logprobs":true,"top_logprobs":5,"stream":%b}"""
        .formatted(model, stream);
  }

  /** One server-sent event with one token. */
  static String event(String model, SplittableRandom random, boolean bad) {
    return chunk(
        model,
        """
        "delta":{"content":"%s"},"logprobs":{"content":[%s]},"finish_reason":null"""
            .formatted(WORDS[bad ? 1 : 0], entry(random, bad)));
  }

  static String lastEvents(String model) {
    return chunk(model, "\"delta\":{},\"finish_reason\":\"length\"") + "data: [DONE]\n\n";
  }

  /** A whole reply, with a violation at one position unless that is negative. */
  static String response(String model, SplittableRandom random, int bad) {
    StringJoiner entries = new StringJoiner(",");
    for (int position = 0; position < TOKENS; position++) {
      entries.add(entry(random, position == bad));
    }
    return """
    {"id":"chatcmpl-1","object":"chat.completion","model":"%s","choices":[{"index":0,\
    "message":{"role":"assistant","content":"%s"},"logprobs":{"content":[%s]},\
    "finish_reason":"length"}],"usage":{"prompt_tokens":9,"completion_tokens":%d}}"""
        .formatted(model, WORDS[0].repeat(TOKENS), entries, TOKENS);
  }

  private static String chunk(String model, String choice) {
    return """
    data: {"id":"chatcmpl-5f1d0c1e8a7b4c3d9e2f6a0b7c8d9e0f","object":"chat.completion.chunk",\
    "created":1767225600,"model":"%s","choices":[{"index":0,%s}]}

    """
        .formatted(model, choice);
  }

  private static String entry(SplittableRandom random, boolean bad) {
    float[] list = TokenTraffic.list(random, WORDS.length);
    StringJoiner listed = new StringJoiner(",");
    for (int rank = 0; rank < list.length; rank++) {
      listed.add("{" + token(rank, list) + "}");
    }
    return "{" + token(bad ? 1 : 0, list) + ",\"top_logprobs\":[" + listed + "]}";
  }

  private static String token(int rank, float[] list) {
    StringJoiner bytes = new StringJoiner(",");
    WORDS[rank].chars().forEach(c -> bytes.add(Integer.toString(c)));
    return "\"token\":\"%s\",\"logprob\":%s,\"bytes\":[%s]"
        .formatted(WORDS[rank], (double) list[rank], bytes);
  }
}
