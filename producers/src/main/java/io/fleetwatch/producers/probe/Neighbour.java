package io.fleetwatch.producers.probe;

import java.util.Map;

/**
 * The settings of one kind of sampled request.
 *
 * @param setting the request field that it puts to the test
 */
record Neighbour(String setting, Map<String, Object> fields) {
  static final String PENALTIES = "penalties";
  static final String BIAS = "logit_bias";
  static final String ALLOWED_IDS = "allowed_token_ids";
  static final String SCHEMA = "response_format";

  /** With nothing but a high temperature, it should never repeat itself for long. */
  static final Neighbour HOT =
      new Neighbour(Question.TEMPERATURE, Map.of(Question.TEMPERATURE, 1.3));
}
