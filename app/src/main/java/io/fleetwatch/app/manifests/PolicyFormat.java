package io.fleetwatch.app.manifests;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.config.Section;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** One platform's way to write a policy. */
interface PolicyFormat {
  /** Notes what is wrong in the document, and then gives a stand-in. */
  Candidate read(String name, Section document, PolicyContext context);

  /** Edits the document as its owner would. False if this policy has no such setting. */
  boolean set(ObjectNode document, Knob knob, BigDecimal value);

  /** For fields that name, describe or locate something, and play no part in a decision. */
  static void passOver(Section section, String keys) {
    Arrays.stream(keys.split(" ")).forEach(section::has);
  }

  static void refuse(Section section, String keys) {
    Arrays.stream(keys.split(" "))
        .filter(section::has)
        .forEach(key -> section.problem(key, "is not modelled; remove it to replay without it"));
  }

  static void require(Section section, String keys) {
    Arrays.stream(keys.split(" "))
        .filter(key -> !section.has(key))
        .forEach(key -> section.problem(key, "is required"));
  }

  /** One of the words that are modelled, or else the first of them. */
  static String oneOf(Section section, String key, String... words) {
    return section
        .optional(
            key,
            text -> {
              if (!List.of(words).contains(text)) {
                throw new IllegalArgumentException(
                    "is modelled only as " + String.join(" or ", words));
              }
              return text;
            })
        .orElse(words[0]);
  }

  static Duration seconds(Section section, String key, int least, int most, Duration usual) {
    return section.integer(key, least, most).map(Duration::ofSeconds).orElse(usual);
  }
}
