package io.fleetwatch.producers.fleets;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Gathers what a source's check sees of one fleet or rule. */
public final class FleetCheck {
  /**
   * What a check saw.
   *
   * @param facts what works
   * @param warnings what works, and will find less than its owner may expect
   * @param failures what does not work, each with its cause
   */
  public record Result(
      String subject, List<String> facts, List<String> warnings, List<String> failures) {}

  private final List<String> facts = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  public void fact(String fact) {
    facts.add(fact);
  }

  public void warn(String warning) {
    warnings.add(warning);
  }

  public void fail(String failure) {
    failures.add(failure);
  }

  public boolean failed() {
    return !failures.isEmpty();
  }

  /** The call's answer. If it throws, that is noted as a failure. */
  public <T> Optional<T> attempt(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (RuntimeException e) {
      failures.add(PollException.describe(e));
      return Optional.empty();
    }
  }

  public Result result(String subject) {
    return new Result(
        subject, List.copyOf(facts), List.copyOf(warnings), failures.stream().distinct().toList());
  }
}
