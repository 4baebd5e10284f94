package io.fleetwatch.app.replay;

import io.fleetwatch.app.text.Terminal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A replay for a terminal. */
public final class ReplayText {
  private ReplayText() {}

  public static List<String> lines(ReplayFindings findings) {
    ReplayWording say = new ReplayWording(findings);
    List<String> lines = new ArrayList<>();
    Collections.addAll(
        lines,
        "Replay of " + say.scope(),
        ReplayWording.MODELLED,
        "",
        say.match(),
        say.verdict(),
        "");
    lines.addAll(say.table().lines());
    Collections.addAll(lines, "", ReplayWording.KEY);
    section(
        lines,
        "Not feasible",
        findings.places().stream()
            .flatMap(
                place ->
                    say.reasons(place).stream().limit(1).map(why -> place.policy() + ": " + why))
            .toList());
    section(
        lines,
        "Warnings",
        findings.warnings().stream().map(w -> w.getCode() + ": " + w.getMessage()).toList());
    section(lines, "Assumptions", findings.assumptions());
    return lines.stream().map(Terminal::text).toList();
  }

  private static void section(List<String> lines, String title, List<String> items) {
    if (!items.isEmpty()) {
      Collections.addAll(lines, "", title);
      items.forEach(item -> lines.add("  - " + item));
    }
  }
}
