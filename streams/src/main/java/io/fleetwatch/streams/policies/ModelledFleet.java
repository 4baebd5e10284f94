package io.fleetwatch.streams.policies;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Replicas that come into service a fixed time after they are asked for, and leave at once. */
public final class ModelledFleet {
  /** The counts from a time on. */
  public record Counts(long time, int desired, int inService) {}

  /**
   * What a policy is played on, apart from the policy.
   *
   * @param start the counts at the first moment
   * @param metricDelay how old the demand is that an autoscaler sees
   */
  public record Scene(
      DemandSeries demand, Counts start, Duration provisioning, Duration metricDelay) {
    public Instant from() {
      return Instant.ofEpochMilli(start.time());
    }
  }

  private record Launch(long ready, int replicas) {}

  private final Scene scene;
  private final Deque<Launch> launches = new ArrayDeque<>();
  private final List<Counts> history = new ArrayList<>();
  private int desired;
  private int inService;

  private ModelledFleet(Scene scene) {
    this.scene = scene;
    this.desired = Math.min(scene.start().desired(), scene.start().inService());
    this.inService = desired;
    scaleTo(start(), scene.start().desired());
    history.clear();
    note(start());
  }

  /** The counts at the start, and after each change until the demand ends. */
  public static List<Counts> play(ScalingModel model, Scene scene) {
    ModelledFleet fleet = new ModelledFleet(scene);
    List<ControlLoop> loops = model.loops(fleet);
    long[] due = loops.stream().mapToLong(ControlLoop::first).toArray();
    long end = scene.demand().end().toEpochMilli();
    while (true) {
      int next = 0;
      for (int i = 1; i < due.length; i++) {
        next = due[i] < due[next] ? i : next;
      }
      fleet.arriveBy(Math.min(due[next], end - 1));
      if (due[next] >= end) {
        return List.copyOf(fleet.history);
      }
      loops.get(next).turn().accept(due[next]);
      due[next] += loops.get(next).period();
    }
  }

  long start() {
    return scene.start().time();
  }

  int desired() {
    return desired;
  }

  int inService() {
    return inService;
  }

  long provisioning() {
    return scene.provisioning().toMillis();
  }

  long metricDelay() {
    return scene.metricDelay().toMillis();
  }

  /** The demand that an autoscaler reads at this time. */
  double demandSeen(long now) {
    return scene.demand().at(now - metricDelay());
  }

  double meanDemand(long from, long to) {
    return scene.demand().mean(from, to);
  }

  /** Before the start, the first count is taken to have held. */
  double meanInService(long from, long to) {
    double sum = 0;
    long until = to;
    for (int i = history.size() - 1; until > from; i--) {
      long since = i == 0 ? from : Math.max(from, history.get(i).time());
      sum += (double) history.get(i).inService() * Math.max(0, until - since);
      until = Math.min(until, since);
    }
    return sum / (to - from);
  }

  /** Replicas that are still starting go first, the newest of them first. */
  void scaleTo(long now, int count) {
    if (count == desired) {
      return;
    }
    if (count > desired) {
      launches.add(new Launch(now + provisioning(), count - desired));
    }
    int surplus = desired - count;
    while (surplus > 0 && !launches.isEmpty()) {
      Launch newest = launches.removeLast();
      if (newest.replicas() > surplus) {
        launches.add(new Launch(newest.ready(), newest.replicas() - surplus));
      }
      surplus -= newest.replicas();
    }
    desired = count;
    inService = Math.min(inService, count);
    note(now);
  }

  private void arriveBy(long time) {
    while (!launches.isEmpty() && launches.getFirst().ready() <= time) {
      Launch launch = launches.removeFirst();
      inService += launch.replicas();
      note(launch.ready());
    }
  }

  private void note(long time) {
    history.add(new Counts(time, desired, inService));
  }
}
