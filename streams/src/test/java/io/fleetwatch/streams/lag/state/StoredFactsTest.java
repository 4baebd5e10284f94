package io.fleetwatch.streams.lag.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FactTable;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.MemoryFacts;
import io.fleetwatch.streams.plumbing.StateSerde;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class StoredFactsTest {
  private static final List<FactKind<?>> KINDS = List.of(FactKind.POLL, FactKind.POLICY);

  /** Few enough that facts share times, and enough that a series outgrows a tail. */
  private static final int TIMES = 40;

  @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
  void answersAsATableOnTheHeapDoes(@ForAll long seed) {
    Random random = new Random(seed);
    KeyValueStore<Bytes, Fact> store = store();
    FactTable neighbour = new StoredFacts(store, "chat-2", noTails());
    StoredFacts stored = new StoredFacts(store, "chat", noTails());
    FactTable expected = new MemoryFacts();

    for (int step = 0; step < 1500; step++) {
      FactKind<?> kind = KINDS.get(random.nextInt(KINDS.size()));
      Instant time = minute(random.nextInt(TIMES));
      String id = "id" + random.nextInt(3);
      Fact fact = new Fact(time, time, new CapacityPoll(time, step, null));
      Instant from = anyTime(random);
      Instant to = anyTime(random);
      switch (random.nextInt(12)) {
        case 0, 1 -> {
          stored.put(kind, id, fact);
          expected.put(kind, id, fact);
        }
        case 2 -> {
          stored.delete(kind, time, id);
          expected.delete(kind, time, id);
        }
        case 3 -> neighbour.put(kind, id, fact);
        case 4 ->
            stored = random.nextInt(4) == 0 ? new StoredFacts(store, "chat", noTails()) : stored;
        default -> {}
      }
      if (step == 1000) {
        stored.deleteBefore(kind, time, Integer.MAX_VALUE, unused -> true);
        for (Fact old : expected.between(kind, Instants.BEGINNING, time)) {
          List.of("id0", "id1", "id2").forEach(each -> expected.delete(kind, old.getTime(), each));
        }
      }

      assertThat(stored.get(kind, time, id)).isEqualTo(expected.get(kind, time, id));
      assertThat(stored.before(kind, to)).isEqualTo(expected.before(kind, to));
      assertThat(stored.from(kind, from)).isEqualTo(expected.from(kind, from));
      assertThat(stored.between(kind, from, to)).isEqualTo(expected.between(kind, from, to));
    }
  }

  @Test
  void eachKindHasItsOwnTail() {
    assertThat(FactKind.ALL)
        .allSatisfy(kind -> assertThat(FactKind.ALL.get(kind.index())).isSameAs(kind));
  }

  private static Instant anyTime(Random random) {
    return random.nextInt(10) == 0 ? Instants.FOREVER : minute(random.nextInt(TIMES + 4) - 2);
  }

  private static Instant minute(int minute) {
    return Instant.ofEpochSecond(60L * minute);
  }

  private static FactTail[] noTails() {
    return new FactTail[FactKind.ALL.size()];
  }

  private static KeyValueStore<Bytes, Fact> store() {
    KeyValueStore<Bytes, Fact> store =
        Stores.keyValueStoreBuilder(
                Stores.inMemoryKeyValueStore("facts"), Serdes.Bytes(), new StateSerde<>(Fact.class))
            .withLoggingDisabled()
            .build();
    store.init(new MockProcessorContext<>().getStateStoreContext(), store);
    return store;
  }
}
