package io.fleetwatch.simulator.fleets;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.simulator.fleets.FleetSnapshot.Alarm;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Logged;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Step;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A fleet that scales out as AWS documents it, second by second. It never scales in. Set it up
 * before it is first asked about, and ask about times in order.
 */
public final class AutoscaledFleet implements AccountFleet {
  private static final int MAX_CAPACITY = 20;
  private static final Duration PROVISIONING = Duration.ofMinutes(1);
  private static final Duration RETRY_PAUSE = Duration.ofMinutes(2);
  private static final int SECOND_OF_EVALUATION = 3;
  private static final String NO_INSTANCES =
      "We currently do not have sufficient capacity in the Availability Zone you requested";

  /** What may go wrong with it. */
  public enum Fault {
    /** Its alarms fire, and nothing says why its policies don't act. */
    DEAD,
    SUSPENDED,
    /** Its service is busy with an update, and refuses to be scaled. */
    REFUSING,
    LAUNCHES_FAIL
  }

  private record Spell(Fault fault, Instant from, Instant until) {}

  private record Instance(String id, Instant inService, Instant warm) {}

  private final String resource;
  private final int min;
  private final Map<String, SimulatedMetric> metrics = new HashMap<>();
  private final Map<String, Map<Instant, Double>> points = new HashMap<>();
  private final List<ScalingPolicy> policies = new ArrayList<>();
  private final List<Spell> spells = new ArrayList<>();
  private final List<Instance> instances = new ArrayList<>();
  private final List<Transition> transitions = new ArrayList<>();
  private final Set<String> firing = new HashSet<>();

  /** Oldest first, each as it stands by the time of asking. */
  private final List<Supplier<Logged>> activities = new ArrayList<>();

  private Duration alarmDelay = Duration.ofMinutes(2);
  private Duration warmUp = Duration.ZERO;
  private Instant time;
  private Instant nextLaunch;
  private int desired;
  private int beforeScaleOut;
  private String untoldDecision = "";

  /** It starts, on a whole second, at its minimum. */
  public AutoscaledFleet(String resource, Instant start, int min) {
    this.resource = resource;
    this.min = min;
    this.time = start;
    this.nextLaunch = start;
    this.desired = min;
    this.beforeScaleOut = min;
    while (instances.size() < min) {
      instances.add(new Instance("i-" + instances.size(), Instant.EPOCH, Instant.EPOCH));
    }
  }

  /** Adds a policy, whose alarm is on this metric. */
  public AutoscaledFleet with(SimulatedMetric metric, ScalingPolicy policy) {
    policies.add(policy);
    return with(metric);
  }

  public AutoscaledFleet with(SimulatedMetric metric) {
    metrics.put(metric.name(), metric);
    points.put(metric.name(), new HashMap<>());
    return this;
  }

  public AutoscaledFleet with(Fault fault, Instant from, Instant until) {
    spells.add(new Spell(fault, from, until));
    return this;
  }

  public AutoscaledFleet with(Fault fault) {
    return with(fault, Instant.MIN, Instant.MAX);
  }

  /** How long after a bucket ends its alarms first count it. */
  public AutoscaledFleet withAlarmDelay(Duration delay) {
    alarmDelay = delay;
    return this;
  }

  /** How long an instance of a group is in service before it serves. */
  public AutoscaledFleet withWarmUp(Duration duration) {
    warmUp = duration;
    return this;
  }

  @Override
  public String resource() {
    return resource;
  }

  @Override
  public synchronized FleetSnapshot at(Instant now) {
    runUntil(now);
    List<Logged> logged = new ArrayList<>();
    activities.forEach(activity -> logged.add(0, activity.get()));
    logged.sort(Comparator.comparing(activity -> activity.end() != null));
    return new FleetSnapshot(
        desired,
        instances.stream().filter(i -> !i.inService().isAfter(time)).map(Instance::id).toList(),
        min,
        MAX_CAPACITY,
        has(Fault.SUSPENDED),
        has(Fault.REFUSING) || serving() < desired,
        List.copyOf(policies),
        logged,
        List.copyOf(transitions));
  }

  @Override
  public synchronized double metric(String name, Instant bucket, Instant now) {
    runUntil(now);
    SimulatedMetric metric = metrics.get(name);
    return metric == null ? Double.NaN : metric.shown(point(name, bucket), bucket, now);
  }

  private void runUntil(Instant now) {
    while (!time.plusSeconds(1).isAfter(now)) {
      time = time.plusSeconds(1);
      for (SimulatedMetric metric : metrics.values()) {
        if (time.getEpochSecond() % metric.spacing().toSeconds() == 0) {
          Instant bucket = time.minus(metric.spacing());
          requireNonNull(points.get(metric.name())).put(bucket, valueOf(metric, bucket));
        }
      }
      if (time.getEpochSecond() % 60 == SECOND_OF_EVALUATION) {
        policies.forEach(this::evaluate);
      }
      if (instances.size() < desired && !time.isBefore(nextLaunch)) {
        launch();
      }
    }
  }

  /** An alarm reaches back over the gaps between points, and acts each minute while it fires. */
  private void evaluate(ScalingPolicy policy) {
    Alarm alarm = policy.alarm();
    long spacing = requireNonNull(metrics.get(alarm.metric())).spacing().toSeconds();
    long newest = time.minus(alarmDelay).getEpochSecond() / spacing - 1;
    double[] latest =
        IntStream.range(0, alarm.evaluationPeriods())
            .mapToDouble(i -> point(alarm.metric(), Instant.ofEpochSecond((newest - i) * spacing)))
            .toArray();
    double[] high = Arrays.stream(latest).filter(value -> value > alarm.threshold()).toArray();
    boolean fires = high.length >= alarm.datapoints();
    if (fires ? firing.add(alarm.name()) : firing.remove(alarm.name())) {
      transitions.add(new Transition(alarm.name(), time, fires));
    }
    if (fires && alarm.actionsEnabled() && !has(Fault.DEAD) && !has(Fault.SUSPENDED)) {
      act(policy, high[0]);
    }
  }

  /** Until a cooldown or warm-up is over, new capacity counts towards what a policy asks for. */
  private void act(ScalingPolicy policy, double value) {
    Instant arrived =
        instances.isEmpty() ? Instant.EPOCH : instances.get(instances.size() - 1).warm();
    if (serving() == desired && !time.isBefore(arrived.plusSeconds(policy.cooldownSeconds()))) {
      beforeScaleOut = desired;
    }
    double threshold = policy.alarm().threshold();
    int proposed =
        policy.steps().isEmpty()
            ? (int) Math.ceil(beforeScaleOut * value / threshold)
            : beforeScaleOut
                + policy.steps().stream()
                    .filter(step -> value >= threshold + step.from())
                    .max(Comparator.comparingDouble(Step::from))
                    .map(Step::adjustment)
                    .orElse(0);
    int count = Math.min(MAX_CAPACITY, proposed);
    if (count > desired && has(Fault.REFUSING)) {
      refuse(policy);
    } else if (count > desired) {
      raise(policy, count);
    }
  }

  /** A reason that is repeated keeps its first row. */
  private void refuse(ScalingPolicy policy) {
    if (activities.isEmpty()
        || !activities.get(activities.size() - 1).get().status().equals(Logged.NOT_SCALED)) {
      Logged row =
          new Logged(
              nextId(),
              time,
              time,
              "Attempting to scale due to alarm triggered",
              policy.cause(),
              Logged.NOT_SCALED,
              "TargetServicePutResourceAsUnscalable");
      activities.add(() -> row);
    }
  }

  private void raise(ScalingPolicy policy, int count) {
    if (isGroup()) {
      untoldDecision +=
          "At %s a %s changing the desired capacity from %d to %d.  "
              .formatted(time, policy.cause(), desired, count);
    } else {
      String id = nextId();
      Instant start = time;
      activities.add(
          () -> {
            Instant end = serving() < count ? null : instances.get(count - 1).warm();
            return new Logged(
                id,
                start,
                end,
                "Setting desired count to " + count + ".",
                policy.cause(),
                end == null ? "InProgress" : "Successful",
                "");
          });
    }
    desired = count;
    nextLaunch = time.plusSeconds(5);
  }

  /** A group logs each instance's launch. Only the first try tells of the decision. */
  private void launch() {
    String cause =
        "%sAt %s an instance was started in response to a difference between desired and actual capacity, increasing the capacity from %d to %d."
            .formatted(untoldDecision, time, instances.size(), desired);
    untoldDecision = "";
    nextLaunch = time.plus(RETRY_PAUSE);
    Instant start = time;
    for (int missing = desired - instances.size(); missing > 0; missing--) {
      String id = nextId();
      Supplier<Logged> activity;
      if (has(Fault.LAUNCHES_FAIL)) {
        activity =
            () ->
                new Logged(
                    id,
                    start,
                    start,
                    "Launching a new EC2 instance.  Status Reason: " + NO_INSTANCES,
                    cause,
                    "Failed",
                    NO_INSTANCES);
      } else {
        Instant inService = time.plus(PROVISIONING);
        Instance instance =
            new Instance("i-" + instances.size(), inService, inService.plus(warmUp));
        instances.add(instance);
        activity = () -> launchOf(instance, id, start, cause);
      }
      if (isGroup()) {
        activities.add(activity);
      }
    }
  }

  private Logged launchOf(Instance instance, String id, Instant start, String cause) {
    String description = "Launching a new EC2 instance: " + instance.id();
    if (!instance.warm().isAfter(time)) {
      return new Logged(id, start, instance.warm(), description, cause, "Successful", "");
    }
    String status =
        instance.inService().isAfter(time) ? "PreInService" : "WaitingForInstanceWarmup";
    return new Logged(id, start, null, description, cause, status, "");
  }

  /** The mean of the bucket's minutes, each with those that served at its end. */
  private double valueOf(SimulatedMetric metric, Instant bucket) {
    return Stream.iterate(bucket, time::isAfter, minute -> minute.plusSeconds(60))
        .mapToDouble(minute -> metric.gauge().at(minute, servingAt(minute.plusSeconds(60))))
        .average()
        .orElseThrow();
  }

  private double point(String metric, Instant bucket) {
    return requireNonNull(points.get(metric)).getOrDefault(bucket, Double.NaN);
  }

  private int serving() {
    return servingAt(time);
  }

  private int servingAt(Instant moment) {
    return (int) instances.stream().filter(instance -> !instance.warm().isAfter(moment)).count();
  }

  private boolean has(Fault fault) {
    return spells.stream()
        .anyMatch(s -> s.fault() == fault && !time.isBefore(s.from()) && time.isBefore(s.until()));
  }

  private String nextId() {
    return name() + "-" + activities.size();
  }
}
