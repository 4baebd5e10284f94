package io.fleetwatch.app.web.views;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.schemas.audit.TokenCounts;
import org.junit.jupiter.api.Test;

class VerdictSummaryTest {
  @Test
  void sampledTokensCountInTheJudgedShareAndLeaveCoverageAlone() {
    TokenCounts sampled =
        TokenCounts.newBuilder()
            .setSampled(60)
            .setSampledJudged(20)
            .setSampledUnreported(240)
            .build();

    JsonNode shares =
        new VerdictSummary().add(SampleFindings.counts(79, 1, 20)).add(sampled).shares();

    assertThat(shares.get("coverage").asDouble()).isEqualTo(0.8);
    assertThat(shares.get("judged_share").asDouble()).isEqualTo(0.25);
  }

  @Test
  void withoutTokensTheShareIsUnknown() {
    assertThat(new VerdictSummary().shares().get("judged_share").isNull()).isTrue();
  }
}
