package io.fleetwatch.simulator.sampling;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;

/** How each token id is spelled. Several ids may share a spelling. */
public final class Vocabulary {
  private final List<String> spellings;
  private final byte[][] quoted;

  public Vocabulary(List<String> spellings) {
    this.spellings = List.copyOf(spellings);
    quoted =
        spellings.stream()
            .map(text -> TextNode.valueOf(text).toString().getBytes(UTF_8))
            .toArray(byte[][]::new);
  }

  int size() {
    return quoted.length;
  }

  String spelling(int id) {
    return spellings.get(id);
  }

  /** The spelling as a JSON string. */
  byte[] quoted(int id) {
    return quoted[id];
  }
}
