package io.fleetwatch.streams.lag.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.streams.lag.rules.FactKind;
import java.time.Instant;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class HeldFleetsTest {
  private final HeldFleets fleets = new HeldFleets(100_000);
  private final HeldFleets.Lease held = fleets.lease();

  @Test
  void aPlatformsLongMessagesCountAgainstTheBudget() {
    held.put("terse", polled("Pending"));
    held.put("wordy", polled("x".repeat(2000)));

    assertThat(held.get("terse")).isNotNull();
    assertThat(held.get("wordy")).isNull();
  }

  @Test
  void aTaskThatStartsAgainSeesNothingOfItsLastStart() {
    held.put("chat", polled("Pending"));

    assertThat(fleets.lease().get("chat")).isNull();
  }

  private static HeldFleets.Held polled(String shortfall) {
    FactTail polls = new FactTail();
    polls.grow(Collections.emptyIterator(), key -> "", Instant.EPOCH);
    for (int second = 0; second < 100; second++) {
      CapacityPoll poll = new CapacityPoll(Instant.ofEpochSecond(second), 2, 1);
      poll.setShortfallText(shortfall);
      polls.put("", new Fact(poll.getTime(), poll.getTime(), poll));
    }
    HeldFleets.Held fleet =
        new HeldFleets.Held(Fleet.newState(new FleetId("live", "", "", "chat"), Instant.EPOCH));
    fleet.tails()[FactKind.POLL.index()] = polls;
    return fleet;
  }
}
