package io.fleetwatch.app.probe;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.probe.ProbeRunner.Subject;
import io.fleetwatch.app.text.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that the gate's checks say of one target. The worst verdict stands. Both forms are safe to
 * print.
 */
public final class TargetReport {
  private final List<String> lines = new ArrayList<>();
  private final ObjectNode json = JsonNodeFactory.instance.objectNode();
  private final List<String> reasons = new ArrayList<>();
  private ProbeVerdict verdict = ProbeVerdict.PASS;

  TargetReport(Subject subject) {
    String model = subject.plan().model();
    lines.add(subject.target().name() + (model == null ? "" : ", model " + model));
    json.put("target", subject.target().name()).put("verdict", "").put("reason", "");
    json.put("engine", subject.profile().engine().word()).put("model", model);
  }

  void add(ProbeResult result) {
    lines.addAll(ProbeReport.lines(result));
    json.setAll(ProbeReport.json(result));
    judge(result.verdict(), result.reason());
  }

  void add(ReleaseComparison comparison) {
    lines.addAll(comparison.lines());
    json.set("drift", comparison.json());
    judge(comparison.verdict(), comparison.reason());
  }

  /** Notes a file that was written, under a member of the JSON. */
  void wrote(String member, Object file, String sentence) {
    json.put(member, file.toString());
    note(sentence);
  }

  void note(String sentence) {
    lines.add("  " + sentence);
  }

  void judge(ProbeVerdict other, String reason) {
    if (other.compareTo(verdict) > 0) {
      verdict = other;
      reasons.clear();
    }
    if (other == verdict) {
      reasons.add(reason);
    }
  }

  public ProbeVerdict verdict() {
    return verdict;
  }

  public String text() {
    return Stream.concat(lines.stream(), Stream.of(verdict + ": " + reason()))
        .map(Terminal::text)
        .collect(joining("\n"));
  }

  public String json() {
    return Terminal.json(json.put("verdict", verdict.word()).put("reason", reason()));
  }

  private String reason() {
    return String.join(" Also, ", reasons);
  }
}
