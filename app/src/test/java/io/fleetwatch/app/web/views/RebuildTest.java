package io.fleetwatch.app.web.views;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.service.Services;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.testing.Http;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class RebuildTest {
  private static Pipeline pipeline;

  @BeforeAll
  static void start() {
    pipeline = Pipeline.start("", Role.WEB);
    SampleFindings.publishOneOfEach(pipeline, Instant.now().minusSeconds(1500));
  }

  @AfterAll
  static void stop() {
    pipeline.close();
  }

  @Test
  void nothingIsServedUntilItIsWhatARunningInstanceServes() {
    withNewViews(
        Clock.systemUTC(),
        (url, follower) -> {
          Http.Response early = Http.get(url + "alerts");
          assertThat(early.status()).isEqualTo(503);
          assertThat(early.headers().firstValue("Retry-After")).isPresent();

          follower.readToEnd();

          for (String list : List.of("violations", "episodes", "deployments", "trials", "alerts")) {
            JsonNode rebuilt = Http.get(url + list).json().get("items");
            assertThat(rebuilt).isNotEmpty();
            eventually(
                () ->
                    assertThat(pipeline.get("/api/v1/" + list).json().get("items"))
                        .isEqualTo(rebuilt));
          }
        });
  }

  @Test
  void whatIsPastTheRetentionIsLeftOutAndSaidToBe() {
    withNewViews(
        Clock.offset(Clock.systemUTC(), Duration.ofDays(8)),
        (url, follower) -> {
          follower.readToEnd();

          JsonNode violations = Http.get(url + "violations").json();
          assertThat(violations.get("items")).isEmpty();
          assertThat(violations.get("truncated").asBoolean()).isTrue();
          assertThat(Http.get(url + "violations?since=1d").json().get("truncated").asBoolean())
              .isFalse();
          assertThat(Http.get(url + "alerts?state=firing").json().get("items")).hasSize(1);
          assertThat(Http.get(url + "rankings").json().get("items")).hasSize(1);
        });
  }

  private static void withNewViews(Clock clock, BiConsumer<String, Follower> check) {
    Services services = pipeline.services();
    try (Follower follower = new Follower(services.cluster(), "rebuilt");
        Api api =
            new Api(services.vertx(), services.config().http(), ListenAddress.ANY_LOOPBACK_PORT)) {
      new ViewRoutes(
              new Views(
                  services.config().views(), services.config().lag().settings(), clock, follower),
              clock)
          .addTo(api);
      check.accept(api.url() + "/api/v1/", follower);
    }
  }
}
