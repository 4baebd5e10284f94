package io.fleetwatch.producers.exchanges;

import java.util.function.Function;

/** What one object of an exchange file holds. */
sealed interface ParsedLine {
  record Whole(Exchange exchange) implements ParsedLine {}

  /** A line of a batch job's input or output, which is half of an exchange. */
  sealed interface Half extends ParsedLine {
    String customId();
  }

  record BatchInput(String customId, ExchangeRequest request) implements Half {}

  record BatchOutput(String customId, Function<ExchangeRequest, Exchange> answering)
      implements Half {}
}
