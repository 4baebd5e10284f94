package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.UTF_8;

/** JSON for tests, written with single quotes. */
final class Bodies {
  private Bodies() {}

  static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  static ExchangeRequest request(String text) {
    try {
      return ExchangeRequest.parse(json(text));
    } catch (UnreadableException e) {
      throw new AssertionError(text, e);
    }
  }

  /** An emitted token "a", in a list with itself and "b". */
  static String entry(double emitted, double other) {
    return "{'token':'a','logprob':%s,'top_logprobs':[{'token':'a','logprob':%s},{'token':'b','logprob':%s}]}"
        .formatted(emitted, emitted, other);
  }

  static String chatEvent(String entries) {
    return "data: {'choices':[{'index':0,'delta':{'content':'a'},'logprobs':{'content':[%s]}}]}\n\n"
        .formatted(entries);
  }
}
