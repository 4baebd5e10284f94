package io.fleetwatch.app.web.views;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.config.ViewsConfig;
import io.fleetwatch.app.web.views.View.Traits;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ViewTest {
  private static final Instant NOW = Instant.parse("2026-03-01T12:00:00Z");
  private static final Duration RETENTION = Duration.ofHours(1);
  private static final Instant TOO_OLD = NOW.minus(RETENTION).minusMillis(1);

  private final View<Traits> view =
      new View<>(traits -> traits, RETENTION, 4, Clock.fixed(NOW, ZoneOffset.UTC));

  @Test
  void anUpsertMovesItsItemAndATombstoneRemovesIt() {
    view.put("a", event(1, "g"), NOW);
    view.put("b", event(2, "g"), NOW);
    view.put("c", event(3, "g"), NOW);

    view.put("a", event(4, "g"), NOW);
    view.put("b", null, NOW);
    view.put("never seen", null, NOW);

    assertThat(keys()).containsExactly("a", "c");
    assertThat(view.truncated(Span.ALL, List.of())).isFalse();
  }

  @Test
  void ageRunsFromArrivalAndSparesWhatStands() {
    view.put("imported", event(1, "g"), NOW);
    view.put("expired", event(5, "g"), TOO_OLD);
    view.put("firing", Traits.standing(Span.from(Instant.EPOCH), "g"), TOO_OLD);

    assertThat(keys()).containsExactly("imported", "firing");
    assertThat(view.truncated(new Span(5, 9), List.of("g"))).isTrue();
    assertThat(view.truncated(new Span(6, 9), List.of("g"))).isFalse();
  }

  @Test
  void theLargestGroupGivesUpItsOldest() {
    view.put("quiet", event(0, "quiet"), NOW.minusSeconds(60));
    for (int i = 1; i <= 6; i++) {
      view.put("loud" + i, event(i, "loud"), NOW);
    }

    assertThat(keys()).containsExactly("loud6", "loud5", "loud4", "quiet");
    assertThat(view.truncated(Span.ALL, List.of("loud"))).isTrue();
    assertThat(view.truncated(Span.ALL, List.of("quiet"))).isFalse();
  }

  @Test
  void aHeavyItemCountsAsSeveral() {
    view.put("a", event(1, "g"), NOW);
    view.put("b", event(2, "g"), NOW);

    view.put("heavy", new Traits(new Span(3, 4), "g", 3, true), NOW);

    assertThat(keys()).containsExactly("heavy", "b");
  }

  @Test
  void aRecordWeighsByItsTextAndListsHoweverDeepTheyLie() {
    TokenTotal total = new TokenTotal();
    total.setDeployment("chat");
    total.setCounts(VerdictSums.none());
    assertThat(Weight.of(total)).isEqualTo(1);

    total.setModel("m".repeat(512));
    assertThat(Weight.of(total)).isEqualTo(2);

    for (int i = 0; i < 20; i++) {
      total.getCounts().getUnverifiable().put("r".repeat(80) + i, 1L);
    }
    assertThat(Weight.of(total)).isEqualTo(7);
  }

  @Test
  void theOtherListsGetAFifthUnlessThatIsTooFewToUse() {
    assertThat(List.of(100_000, 2000, 100))
        .map(items -> new ViewsConfig(RETENTION, items, 1000).maxOtherItems())
        .containsExactly(20_000, 1000, 100);
  }

  @Test
  void lossesAreStillReportedWhenThereAreTooManyGroupsToRemember() {
    for (int i = 0; i < 10_050; i++) {
      view.put("k" + i, event(i, "g" + i), TOO_OLD);
    }

    assertThat(view.truncated(Span.ALL, List.of("g0"))).isTrue();
  }

  private static Traits event(long millis, String group) {
    return Traits.event(Span.at(Instant.ofEpochMilli(millis)), group);
  }

  private List<String> keys() {
    return view.items(Span.ALL, Optional.empty()).map(item -> item.position().key()).toList();
  }
}
