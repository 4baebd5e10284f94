package io.fleetwatch.streams.policies;

import io.fleetwatch.streams.policies.ModelledHpa.Rate;
import io.fleetwatch.streams.policies.ModelledHpa.Rules;
import io.fleetwatch.streams.policies.ModelledHpa.Select;
import io.fleetwatch.streams.policies.ModelledHpa.Sharing;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.IntBinaryOperator;

/** An HPA's control loop: it steadies each proposal over its windows, and then limits the rate. */
final class HpaController {
  private record Noted(long time, int replicas) {}

  private final ModelledHpa hpa;
  private final ModelledFleet fleet;
  private final Window least;
  private final Window greatest;
  private final Moves added;
  private final Moves removed;
  private boolean begun;

  HpaController(ModelledHpa hpa, ModelledFleet fleet) {
    this.hpa = hpa;
    this.fleet = fleet;
    this.least = new Window(hpa.up().window(), Math::min);
    this.greatest = new Window(hpa.down().window(), Math::max);
    this.added = new Moves(hpa.up());
    this.removed = new Moves(hpa.down());
  }

  void sync(long now) {
    int current = fleet.desired();
    if (!begun) {
      begun = true;
      least.with(now, current);
      greatest.with(now, current);
    }
    int wanted = wanted(now, current);
    if (wanted != current) {
      (wanted > current ? added : removed).add(now, Math.abs(wanted - current));
      fleet.scaleTo(now, wanted);
    }
  }

  private int wanted(long now, int current) {
    if (current == 0) {
      return 0;
    } else if (current != bounded(current)) {
      return bounded(current);
    }
    double demand = fleet.demandSeen(now);
    if (Double.isNaN(demand) || (fleet.inService() == 0 && hpa.sharing() != Sharing.ALL_PODS)) {
      return current;
    }
    int proposal = HpaProposal.of(hpa, demand, current, fleet.inService());
    int ceiling = greatest.with(now, proposal);
    if (hpa.behavior() == null) {
      return bounded(Math.min(ceiling, Math.max(2 * current, 4)));
    }
    int steady = Math.min(Math.max(current, least.with(now, proposal)), ceiling);
    if (steady == current) {
      return current;
    }
    int direction = Integer.signum(steady - current);
    int room = room(direction > 0 ? hpa.up() : hpa.down(), direction, now, current);
    return bounded(current + direction * Math.min(room, Math.abs(steady - current)));
  }

  /** How many replicas the rates let it move by now. */
  private int room(Rules rules, int direction, long now, int current) {
    if (rules.select() == Select.DISABLED) {
      return 0;
    }
    double chosen = rules.select() == Select.MAX ? 0 : ScalingModel.MOST_REPLICAS;
    for (Rate rate : rules.rates()) {
      long since = now - rate.period().toMillis();
      int before = current - added.after(since) + removed.after(since);
      double reach =
          rate.percent()
              ? before * (1 + direction * rate.value() / 100.0)
              : before + (double) direction * rate.value();
      double room = direction > 0 ? Math.ceil(reach) - current : current - (double) (long) reach;
      chosen = rules.select() == Select.MAX ? Math.max(chosen, room) : Math.min(chosen, room);
    }
    return (int) Math.max(0, chosen);
  }

  private int bounded(int count) {
    return Math.max(hpa.min(), Math.min(hpa.max(), count));
  }

  /** The least or the greatest proposal of late. One exactly as old as the window has left it. */
  private static final class Window {
    private final Deque<Noted> candidates = new ArrayDeque<>();
    private final long length;
    private final IntBinaryOperator pick;

    Window(Duration length, IntBinaryOperator pick) {
      this.length = length.toMillis();
      this.pick = pick;
    }

    int with(long now, int proposal) {
      while (!candidates.isEmpty() && candidates.getFirst().time() <= now - length) {
        candidates.removeFirst();
      }
      while (!candidates.isEmpty()
          && pick.applyAsInt(candidates.getLast().replicas(), proposal) == proposal) {
        candidates.removeLast();
      }
      candidates.add(new Noted(now, proposal));
      return candidates.getFirst().replicas();
    }
  }

  /**
   * The moves in one direction. The controller writes each over one that this direction's rates no
   * longer need, even if a longer period of the other direction would still have counted it.
   */
  private static final class Moves {
    private final List<Noted> moves = new ArrayList<>();
    private final long longestPeriod;

    Moves(Rules rules) {
      longestPeriod =
          rules.rates().stream().mapToLong(rate -> rate.period().toMillis()).max().orElse(0);
    }

    void add(long now, int replicas) {
      for (int i = moves.size() - 1; i >= 0; i--) {
        if (moves.get(i).time() <= now - longestPeriod) {
          moves.set(i, new Noted(now, replicas));
          return;
        }
      }
      moves.add(new Noted(now, replicas));
    }

    int after(long time) {
      int sum = 0;
      for (Noted move : moves) {
        sum += move.time() > time ? move.replicas() : 0;
      }
      return sum;
    }
  }
}
