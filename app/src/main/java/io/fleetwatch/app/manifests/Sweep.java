package io.fleetwatch.app.manifests;

import io.fleetwatch.app.UserError;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One {@code --vary}: a setting, and the values to try for it. */
public final class Sweep {
  private final Knob knob;
  private final Map<String, BigDecimal> values = new LinkedHashMap<>();

  /** From {@code KEY=VALUE,VALUE}. */
  public Sweep(String text) {
    String[] parts = text.split("=", 2);
    List<String> words = Arrays.stream(Knob.values()).map(Knob::word).toList();
    if (parts.length < 2 || !words.contains(parts[0])) {
      throw new UserError(
          "--vary takes KEY=VALUE,VALUE, such as target=8,10, not %s. The keys are: %s."
              .formatted(text, String.join(", ", words)));
    }
    knob = Knob.valueOf(parts[0].toUpperCase(Locale.ROOT).replace('-', '_'));
    for (String value : parts[1].split(",", -1)) {
      try {
        values.put(value.strip(), knob.parse(value.strip()));
      } catch (IllegalArgumentException e) {
        throw new UserError("--vary %s: '%s' %s.".formatted(parts[0], value, e.getMessage()), e);
      }
    }
  }

  public String key() {
    return knob.word();
  }

  public int size() {
    return values.size();
  }

  /** A copy of the file for each value. */
  public List<PolicyFile> over(PolicyFile file) {
    return values.entrySet().stream()
        .map(value -> file.with(knob, value.getKey(), value.getValue()))
        .toList();
  }
}
