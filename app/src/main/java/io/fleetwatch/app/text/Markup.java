package io.fleetwatch.app.text;

import java.util.Arrays;
import java.util.Locale;

/** Builds HTML from templates. Every value is escaped, so no name or message can become markup. */
public final class Markup {
  private final StringBuilder html = new StringBuilder();

  /** Each {@code {}} in the template takes the next value. */
  public Markup add(String template, Object... values) {
    String[] parts = template.split("\\{}", -1);
    if (parts.length != values.length + 1) {
      throw new IllegalArgumentException(template + " does not take " + Arrays.toString(values));
    }
    for (int i = 0; i < values.length; i++) {
      html.append(parts[i]).append(escape(values[i]));
    }
    html.append(parts[values.length]);
    return this;
  }

  public Markup add(Markup built) {
    html.append(built.html);
    return this;
  }

  private static String escape(Object value) {
    if (value instanceof Double coordinate) {
      return String.format(Locale.ROOT, "%.1f", coordinate);
    }
    return Terminal.text(value.toString())
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }

  @Override
  public String toString() {
    return html.toString();
  }
}
