package io.fleetwatch.producers.fleets.kubernetes;

import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.scene;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.fleets.Activity;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class CountChangesTest {
  @Test
  void aWatchThatIsOlderThanTheFleetTimesItsFirstChange() {
    Instant heard = Instant.parse("2026-12-25T19:33:09Z");
    try (RecordedCluster cluster = new RecordedCluster()) {
      HpaFleet fleet = cluster.show(scene("before-person"));
      try (ApiServer api = new ApiServer(fleet.settings().access())) {
        CountChanges changes = new CountChanges();
        changes.after(FleetObjects.read(api, fleet), heard.minusSeconds(1));
        cluster.show(scene("person"));
        FleetObjects scaled = FleetObjects.read(api, fleet);

        changes.heard(new ApiServer.Change(scaled.target().object(), true), heard);

        assertThat(changes.after(scaled, heard.plusSeconds(2)))
            .extracting(Activity::getTime)
            .containsExactly(heard);
      }
    }
  }
}
