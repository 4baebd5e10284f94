package io.fleetwatch.streams.lag.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.lag.rules.FactKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decoded copies of what is stored for the busiest fleets, within one budget for all of a
 * topology's tasks. Every write goes to the stores at once, so a copy may be dropped at any time.
 */
public final class HeldFleets {
  // Rough sizes on the heap, in bytes.
  private static final int STATE = 3000;
  private static final int FREQUENT_FACT = 120;
  private static final int RARE_FACT = 600;
  private static final List<FactKind<?>> RARE =
      List.of(
          FactKind.ACTIVITY, FactKind.RUN, FactKind.RUN_MARKS, FactKind.EPISODE, FactKind.TRIAL);

  /** One fleet's state, and the tails of its facts by {@link FactKind#index}. */
  static final class Held {
    private final FleetState state;
    private final @Nullable FactTail[] tails = new FactTail[FactKind.ALL.size()];

    Held(FleetState state) {
      this.state = state;
    }

    FleetState state() {
      return state;
    }

    @Nullable FactTail[] tails() {
      return tails;
    }

    private int bytes() {
      int bytes = STATE;
      for (FactTail tail : tails) {
        if (tail != null) {
          bytes += tail.facts().size() * FREQUENT_FACT + tail.textLength() * Character.BYTES;
        }
      }
      for (FactKind<?> kind : RARE) {
        bytes += facts(kind) * (RARE_FACT - FREQUENT_FACT);
      }
      return bytes;
    }

    private int facts(FactKind<?> kind) {
      FactTail tail = tails[kind.index()];
      return tail == null ? 0 : tail.facts().size();
    }
  }

  private record Key(Lease lease, String fleet) {}

  /**
   * One task's copies, from its start until it closes. A task whose transaction is aborted closes,
   * and starts again on a new lease, so it never sees what was not committed.
   */
  final class Lease implements AutoCloseable {
    @Nullable Held get(String fleet) {
      return cache.getIfPresent(new Key(this, fleet));
    }

    void put(String fleet, Held held) {
      cache.put(new Key(this, fleet), held);
    }

    void drop(String fleet) {
      cache.invalidate(new Key(this, fleet));
    }

    @Override
    public void close() {
      cache.asMap().keySet().removeIf(key -> key.lease == this);
    }
  }

  private final Cache<Key, Held> cache;

  public HeldFleets(long bytes) {
    cache =
        Caffeine.newBuilder()
            .maximumWeight(bytes)
            .<Key, Held>weigher((key, held) -> held.bytes())
            .executor(Runnable::run)
            .build();
  }

  Lease lease() {
    return new Lease();
  }
}
