package io.fleetwatch.bench.scorecard;

import com.fasterxml.jackson.databind.JsonNode;

/** The result of one part of the scorecard. */
interface Card {
  String text();

  JsonNode json();

  boolean meetsTargets();
}
