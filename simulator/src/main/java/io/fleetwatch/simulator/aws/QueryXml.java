package io.fleetwatch.simulator.aws;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the Query protocol's XML, for values that need no escaping. */
final class QueryXml {
  private QueryXml() {}

  /** An element for each entry. A list's items become members, and a map's entries elements. */
  static String of(Map<?, ?> elements) {
    return elements.entrySet().stream()
        .map(e -> element(e.getKey(), e.getValue()))
        .collect(Collectors.joining());
  }

  private static String element(Object name, Object value) {
    Object inner = value;
    if (value instanceof Map<?, ?> map) {
      inner = of(map);
    } else if (value instanceof List<?> list) {
      inner = list.stream().map(item -> element("member", item)).collect(Collectors.joining());
    }
    return "<" + name + ">" + inner + "</" + name + ">";
  }
}
