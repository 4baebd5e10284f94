package io.fleetwatch.producers.fleets.kubernetes;

import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.scene;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.fleets.MetricPoint;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LoadBucketsTest {
  @Test
  void aStatusThatWasWrittenOverBeforeAnyPollStillGetsItsBucketOnce() {
    try (RecordedCluster cluster = new RecordedCluster()) {
      HpaFleet fleet = cluster.show(scene("steady"));
      try (ApiServer api = new ApiServer(fleet.settings().access())) {
        FleetObjects steady = FleetObjects.read(api, fleet);
        LoadBuckets buckets = new LoadBuckets(Duration.ofSeconds(5));
        buckets.after(steady, Instant.parse("2026-12-25T19:32:55Z"));
        Hpa decided = new Hpa(new ApiObject(ApiResource.HPAS, scene("decided").path("hpa")));

        assertThat(buckets.ofVersion(decided, steady))
            .singleElement()
            .returns(Instant.parse("2026-12-25T19:33:05Z"), MetricPoint::getTime)
            .returns(20.0, MetricPoint::getValue);
        assertThat(buckets.ofVersion(decided, steady)).isEmpty();
      }
    }
  }
}
