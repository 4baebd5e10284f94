package io.fleetwatch.app.web.page;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.web.views.SampleFindings;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.alerts.AlertIdentity;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the page makes of findings that are awkward to tell truly. */
class PageAccountsTest {
  private static final int DESK = 1280;

  private static Instant begin;
  private static Browser browser;
  private static Pipeline pipeline;

  @BeforeAll
  static void start() {
    begin = Instant.now().truncatedTo(ChronoUnit.MINUTES).minusSeconds(1200);
    browser = new Browser();
    pipeline = Pipeline.start("", Role.WEB);
    SampleFindings.publishOneOfEach(pipeline, begin);
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
    if (pipeline != null) {
      pipeline.close();
    }
  }

  @Test
  void eachIncidentKeepsItsOwnPageAndViolations() {
    Map<String, String> labels = Map.of("deployment", "twice");
    Alert first = SampleFindings.alert(AlertKind.GREEDY_VIOLATIONS, labels, begin.plusSeconds(10));
    pipeline.send(Topics.VIOLATIONS, SampleFindings.violations("twice", "earlier", begin, 1));
    pipeline.send(
        Topics.VIOLATIONS, SampleFindings.violations("twice", "later", begin.plusSeconds(600), 1));
    pipeline.send(Topics.ALERTS, first);
    pipeline.send(Topics.ALERTS, AlertIdentity.ended(first, "It mended.", begin.plusSeconds(300)));
    pipeline.send(
        Topics.ALERTS,
        SampleFindings.alert(AlertKind.GREEDY_VIOLATIONS, labels, begin.plusSeconds(610)));
    eventually(
        () ->
            assertThat(pipeline.get("/api/v1/incidents?deployment=twice").json().get("items"))
                .hasSize(2));

    open("alerts/" + encoded(first.getId()) + "?started=" + first.getStartedAt().toEpochMilli());
    browser.awaitText(".prose", "It mended.");
    browser.awaitText(".title", "was critical");
    browser.awaitText("td code", "earlier");
    assertThat(page()).contains("This alert is firing again").doesNotContain("later", "Fix it.");

    browser.find(".alerts li.bad a").click();
    browser.awaitText("td code", "later");
    assertThat(page()).doesNotContain("earlier");
    browser.find("#evidence-link").click();
    browser.awaitText("select[name=model] option:checked", "Unknown model");
    browser.awaitText("td code", "later");
    assertThat(page()).doesNotContain("earlier");
  }

  @Test
  void aSilenceIsAddedOnThePageAndEndedOnTheCommandLine() {
    Alert alert =
        SampleFindings.alert(AlertKind.SOURCE_QUIET, Map.of("deployment", "noisy"), begin);
    pipeline.send(Topics.ALERTS, alert);
    open("alerts/" + encoded(alert.getId()));

    browser.find(".silence input").sendKeys("Moving racks");
    browser.find(".silence button").click();
    browser.awaitText(".title", "silenced");

    String url = "--url=" + pipeline.url("");
    String line =
        Cli.run("silences", "list", url)
            .out()
            .lines()
            .filter(each -> each.contains("noisy"))
            .findAny()
            .orElseThrow();
    assertThat(line).contains("kind=source_quiet", "Moving racks");
    assertThat(Cli.run("silences", "end", url, line.split(" ", -1)[0]).code()).isZero();
    browser.awaitText(".silence button", "For 1 hour");
  }

  @ParameterizedTest
  @CsvSource({
    "kind=no_such_kind, 1h, no_such_kind",
    "resorce=x, 1h, resorce",
    "resource=x, 31d, 30d",
    "resource=x, soon, `for`"
  })
  void aSilenceThatWouldMisleadIsRefused(String match, String length, String named) {
    Cli add =
        Cli.run(
            "silences", "add", "--url", pipeline.url(""), "--reason", "r", "--for", length, match);

    assertThat(add.code()).isEqualTo(2);
    assertThat(add.err()).contains(named);
  }

  @Test
  void aZoomInsideAWindowListsWhatItCountsAndTheRuleFiltersBoth() {
    open("deployments/chat?from=%s&to=%s".formatted(begin.plusSeconds(20), begin.plusSeconds(39)));
    browser.awaitText(".facts", "counted in whole windows");
    browser.awaitText(".token", "sun");

    browser.find("select[name=kind] option[value=top_k]").click();
    browser.awaitText(".note", "No violations in this time range");
    assertThat(browser.texts(".figure").get(0)).isEqualTo("0");
  }

  @Test
  void whatIsCountedAsOtherIsListedAsOther() {
    ViolationBatch batch = SampleFindings.violations("crowded", "overflowed", begin, 1);
    batch.setReplica("replica-9999");
    pipeline.send(Topics.VIOLATIONS, batch);

    eventually(
        () ->
            assertThat(
                    pipeline
                        .get("/api/v1/violations?deployment=crowded&replica=(other)")
                        .json()
                        .get("items"))
                .hasSize(1));
  }

  @Test
  void aLongListIsPagedToItsEnd() {
    pipeline.send(
        Topics.VIOLATIONS,
        SampleFindings.violations("many", "long", begin, IntStream.range(0, 1001).toArray()));
    open("deployments/many?rows=1000");
    browser.awaitText(".pages a", "Next 1,000");

    browser.find(".pages a").click();

    browser.awaitText(".pages a", "First page");
    assertThat(browser.texts("td .detail"))
        .contains("choice 0, position 1000")
        .doesNotContain("choice 0, position 999");
  }

  @Test
  void aTokenOutsideTheListHasNoGapAndRightToLeftTextRunsThatWay() {
    ViolationBatch batch = SampleFindings.violations("odd", "odd", begin, 1);
    Violation violation = batch.getViolations().get(0);
    violation.setToken(" שלום");
    violation.setLogprob(-9999);
    violation.setGap(9998.7f);
    violation.setBestToken(null);
    pipeline.send(Topics.VIOLATIONS, batch);

    open("deployments/odd");

    browser.awaitText(".token[dir=rtl]", "שלום");
    assertThat(page()).contains("outside the list", "token_text is none").doesNotContain("9,99");
  }

  @Test
  void aFleetIsHeadlinedByItsVerdictAndAnOldEpisodeThatGoesOnIsShown() {
    FleetId fleet = FleetId.newBuilder().setResource("x".repeat(300)).build();
    Episode blocked = SampleFindings.episode(fleet, Instant.now().minus(Duration.ofMinutes(90)));
    blocked.setOutcome(Outcome.BLOCKED);
    blocked.setDecisionLagSeconds(31.0);
    blocked.setAvailabilityLagSeconds(null);
    Episode subsided =
        Episode.newBuilder(blocked)
            .setOnset(begin)
            .setOutcome(Outcome.SUBSIDED)
            .setDecisionLagSeconds(null)
            .build();
    pipeline.send(Topics.EPISODES, blocked);
    pipeline.send(
        Topics.FLEET_STATUS,
        FleetStatus.newBuilder()
            .setFleet(fleet)
            .setLimitSeconds(120)
            .setLastEpisode(subsided)
            .setLastVerdict(blocked)
            .build());
    pipeline.send(
        Topics.LAG_WINDOWS,
        LagWindow.newBuilder()
            .setFleet(fleet)
            .setStart(begin)
            .setWindowSeconds(300)
            .setEpisodes(1)
            .setOutcomes(Map.of("open", 1))
            .setOverLimit(0)
            .setLimitSeconds(120)
            .build());

    browser.open(pipeline.url("/#/fleets/" + encoded(Keys.of(fleet))), 360);

    browser.awaitText(".figure", "blockedasked at 31 s");
    browser.awaitText("td[data-label=Outcome]", "blocked");
    browser.awaitText("td[data-label='Longest decision']", "not yet");
    assertThat(
            browser.run("const d = document.documentElement; return d.scrollWidth - d.clientWidth"))
        .isEqualTo(0L);
  }

  @Test
  void aTrialShowsItsOwnVerdictExplainsTwoLimitsAndLeadsBack() {
    Episode episode = SampleFindings.episode(SampleFindings.FLEET, begin.plusSeconds(900));
    episode.setRunId("run-2");
    episode.setLimitSeconds(420);
    Trial trial =
        Trial.newBuilder(pipeline.latest(Topics.TRIALS).get(0))
            .setRunId("run-2")
            .setStart(begin.plusSeconds(800))
            .setOnset(episode.getOnset())
            .build();
    pipeline.send(Topics.EPISODES, episode);
    pipeline.send(Topics.TRIALS, trial);
    open("studies/live%7Cspikes");
    browser.awaitText("td a.name", "run-2");

    browser.find("td a.name").click();

    browser.awaitText("h1", "Run run-2");
    browser.awaitText(".note", "the fleet’s own limit of 420 s");
    assertThat(browser.texts(".figure")).startsWith("not feasible", "no decision");
    browser.find(".parent").click();
    browser.awaitText("h1", "spikes");
  }

  @Test
  void rowsThatAreRefusedAsLateAreNotDrawn() {
    FleetId fleet = FleetId.newBuilder().setResource("tardy").build();
    for (Instant time : List.of(begin, begin.minus(Duration.ofDays(10)), begin.plusSeconds(10))) {
      int desired = time.isBefore(begin) ? 99 : time.equals(begin) ? 1 : 2;
      pipeline.send(
          Topics.CAPACITY,
          CapacityReport.newBuilder()
              .setFleet(fleet)
              .setPolls(List.of(SampleFindings.poll(time, desired, 1)))
              .build());
    }

    String timeline = "/api/v1/fleet-timeline?fleet=" + encoded(Keys.of(fleet));
    eventually(
        () ->
            assertThat(pipeline.get(timeline).json().get("desired").findValuesAsText("value"))
                .containsExactly("1.0", "2.0", "null"));
  }

  @Test
  void anAlertOnDeadLettersOpensItsOwnTopicAndAPausedPageSaysAsOfWhen() {
    Alert alert =
        SampleFindings.alert(AlertKind.DEAD_LETTERS, Map.of("topic", "fleetwatch.tokens"), begin);
    alert.setDescription("Since " + begin + ".");
    pipeline.send(Topics.ALERTS, alert);
    open("alerts/" + encoded(alert.getId()));
    browser.awaitText(".prose time", ":");
    assertThat(page()).as("one time zone").doesNotContain(begin.toString());

    browser.find("#evidence-link").click();
    browser.awaitText("select[name=topic] option:checked", "fleetwatch.tokens");
    browser.awaitText("td .detail", "fleetwatch dead-letters replay");
    browser.find("#live").click();

    browser.awaitText("#paused", "as of");
  }

  @Test
  void theOverviewIsGreenWhileAllIsJudgedThoughAFleetWasRetired() {
    Instant now = Instant.now();
    FleetStatus judged =
        FleetStatus.newBuilder()
            .setFleet(SampleFindings.FLEET)
            .setLimitSeconds(120)
            .setLastPoll(SampleFindings.poll(now, 2, 2))
            .setPolicy(FleetPolicy.newBuilder().setLoadThreshold(5.0).build())
            .setSignalThrough(now)
            .build();
    try (Pipeline calm = Pipeline.start("", Role.WEB)) {
      calm.send(Topics.FLEET_STATUS, judged);
      calm.send(
          Topics.FLEET_STATUS,
          FleetStatus.newBuilder(judged)
              .setFleet(FleetId.newBuilder().setResource("preview").build())
              .setLastPoll(SampleFindings.poll(begin, 2, 2))
              .setRetired(true)
              .build());
      calm.send(
          Topics.TOKEN_TOTALS,
          TokenTotal.newBuilder()
              .setDeployment("chat")
              .setCounts(SampleFindings.counts(1_000_000, 0, 500))
              .setLastSeen(now)
              .build());
      browser.open(calm.url("/#/fleets"), DESK);
      browser.awaitText("td", "is no longer watched");
      browser.open(calm.url("/"), DESK);
      browser.awaitText(".verdict.good", "No alert is firingWatching 1 fleet and 1 deployment.");

      calm.send(
          Topics.TOKEN_WINDOWS, SampleFindings.window("a", now, SampleFindings.counts(0, 0, 500)));

      browser.awaitText(".verdict.warn", "not everything is being judged");
      browser.awaitText(".reasons li", "chat has 0% of its latest tokens judged");
    }
  }

  @Test
  void aReplicaWithOnlySamplingViolationsHasNoCleanRate() {
    TokenWindow window = SampleFindings.window("hot", begin, SampleFindings.counts(100, 0, 0));
    window.setDeployment("sampled");
    window.getCounts().setViolations(Map.of("top_k", 4L));
    pipeline.send(Topics.TOKEN_WINDOWS, window);

    open("deployments/sampled");

    browser.awaitText("td[data-label='Greedy violation rate']", "other rules broken");
  }

  @Test
  void anImportedFleetNamesItsStudyAndItsAxisFitsMillions() {
    FleetId fleet = FleetId.newBuilder().setNamespace("a1b2").setResource("imported").build();
    pipeline.send(
        Topics.RANKINGS,
        Ranking.newBuilder(pipeline.latest(Topics.RANKINGS).get(0))
            .setNamespace("a1b2")
            .setStudy("recorded")
            .setLimitSeconds(45)
            .build());
    pipeline.send(
        Topics.METRICS,
        new MetricReport(
            fleet, begin, List.of(SampleFindings.point(Signal.LOAD, begin, 12_500_000)), null));
    pipeline.send(
        Topics.FLEET_STATUS, FleetStatus.newBuilder().setFleet(fleet).setLimitSeconds(45).build());

    open("fleets/" + encoded(Keys.of(fleet)));

    browser.awaitText(".facts", "study recorded (lag up to 45 s");
    browser.awaitText("figcaption", "Load");
    browser.run(
        """
        window.labels = [];
        CanvasRenderingContext2D.prototype.fillText = function (text, x) {
          if (this.textAlign === 'right') labels.push(x < this.measureText(text).width ? 'cut' : text);
        };
        dispatchEvent(new Event('themechange'));
        """);
    eventually(() -> assertThat((String) browser.run("return labels.join()")).contains("10M"));
    assertThat((String) browser.run("return labels.join()")).doesNotContain("cut");
  }

  @Test
  void anAlertThatWasClosedUnverifiedIsNotGreen() {
    Alert alert = SampleFindings.alert(AlertKind.NO_CAPACITY, Map.of("resource", "gone"), begin);
    pipeline.send(
        Topics.ALERTS,
        AlertIdentity.ended(alert, "Closed unverified: gone.", begin.plusSeconds(9)));

    open("alerts");

    browser.awaitText(".alerts li.plain", "Closed unverified: gone.");
  }

  private static void open(String route) {
    browser.open(pipeline.url("/#/" + route), DESK);
  }

  private static String page() {
    return browser.texts("main").get(0);
  }

  private static String encoded(String id) {
    return URLEncoder.encode(id, StandardCharsets.UTF_8);
  }
}
