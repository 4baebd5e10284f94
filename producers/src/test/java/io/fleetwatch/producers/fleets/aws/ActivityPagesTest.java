package io.fleetwatch.producers.fleets.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.producers.aws.ActivityText;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ActivityPagesTest {
  @Test
  void stopsOnceAHistoryThatIsNewestFirstHasGrownOld() {
    Iterator<List<Integer>> pages =
        List.of(List.of(120, 110), List.of(100, 90), List.of(80)).iterator();

    assertThat(since100(pages)).containsExactly(120L, 110L, 100L);
    assertThat(pages).hasNext();
  }

  @Test
  void stopsEarlyThoughUnfinishedActivitiesAreListedFirst() {
    Iterator<List<Integer>> pages =
        List.of(List.of(105, 120, 110), List.of(100, 90), List.of(80)).iterator();

    assertThat(since100(pages, 105)).containsExactly(105L, 120L, 110L, 100L);
    assertThat(pages).hasNext();
  }

  @Test
  void oldUnfinishedActivitiesDoNotEndTheReading() {
    Iterator<List<Integer>> pages =
        List.of(List.of(40, 30), List.of(20, 10), List.of(110)).iterator();

    assertThat(since100(pages, 40, 30, 20, 10)).containsExactly(110L);
  }

  @Test
  void readsToTheEndInAnyOtherOrder() {
    assertThat(since100(List.of(List.of(10, 20), List.of(30, 40), List.of(110)).iterator()))
        .containsExactly(110L);
    assertThat(since100(List.of(List.of(20, 10), List.of(40, 30), List.of(110)).iterator()))
        .containsExactly(110L);
    assertThat(since100(List.of(List.of(10, 10), List.of(10, 10), List.of(110)).iterator()))
        .containsExactly(110L);
  }

  @Test
  void givesTheNewestIfNoneIsRecent() {
    assertThat(since100(List.of(List.of(80, 90), List.of(70)).iterator())).containsExactly(90L);
  }

  @Test
  void refusesAHistoryWithoutEndRatherThanCallItComplete() {
    assertThatThrownBy(() -> since100(Stream.generate(() -> List.of(1, 2)).iterator()))
        .hasMessageContaining("over 1000 pages");
  }

  private static List<Long> since100(Iterator<List<Integer>> pages, Integer... unfinished) {
    return ActivityPages.since(
            Instant.ofEpochSecond(100),
            pages,
            second -> Instant.ofEpochSecond(second),
            second ->
                new ActivityText(
                        "id",
                        Instant.ofEpochSecond(second),
                        null,
                        null,
                        List.of(unfinished).contains(second) ? "InProgress" : "Successful",
                        null)
                    .fromEc2AutoScaling().stream()
                        .map(activity -> new FleetApi.Logged(activity, null))
                        .toList())
        .stream()
        .map(logged -> logged.activity().getTime().getEpochSecond())
        .toList();
  }
}
