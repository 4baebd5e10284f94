package io.fleetwatch.app.web.page;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.web.views.SampleFindings;
import io.fleetwatch.testing.Http;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

class PageTest {
  private static final int DESK = 1280;
  private static final int PHONE = 360;
  private static final String FLEET = "fleets/live%7C%7Cus-east-1%7Cendpoint%2Fchat%2Fvariant%2FA";
  private static final String LAG_ALERT =
      "alerts/decision_lag_over_limit%7Cregion%3Dus-east-1%7Cresource%3Dendpoint%2Fchat%2Fvariant%2FA";

  private static Browser browser;
  private static Pipeline filled;

  @BeforeAll
  static void start() {
    browser = new Browser();
    filled = Pipeline.start("", Role.WEB);
    // On a whole minute, as token windows are.
    SampleFindings.publishOneOfEach(
        filled, Instant.now().truncatedTo(ChronoUnit.MINUTES).minusSeconds(1200));
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
    if (filled != null) {
      filled.close();
    }
  }

  @Test
  void anAlertLeadsToItsEvidenceWhereNewViolationsArriveAsText() {
    try (Pipeline pipeline = Pipeline.start("", Role.WEB, Role.STREAMS)) {
      postLeak(pipeline, "first", " sun");
      browser.open(pipeline.url("/"), DESK);

      browser.find(".alerts a").click();
      browser.awaitText("h2", "What to do");
      browser.awaitText(".evidence", "replica-7");
      browser.find("#evidence-link").click();
      browser.awaitText("h2", "Replicas");
      assertThat(browser.texts(".token")).containsExactly("·sun", "·sea");

      browser.run(
          "window.kept = document.querySelector('td a.name'); kept.focus(); scrollTo(0, 200)");
      assertThat(((Number) browser.run("return scrollY")).intValue()).isPositive();
      postLeak(pipeline, "second", "<script>window.ran = true</script>\n\u202e");

      browser.awaitText(".token", "script");
      assertThat(browser.texts(".token.emitted"))
          .containsExactly("<script>window.ran·=·true</script>↵U+202E", "·sun");
      assertThat(browser.texts("main script")).isEmpty();
      assertThat(browser.run("return window.ran")).isNull();
      assertThat(browser.run("return document.activeElement === window.kept && scrollY > 0"))
          .as("the same page, with its focus and scroll position")
          .isEqualTo(true);
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @Test
  void aLagAlertsLinkShowsBothLagsDrawnToScale() {
    browser.open(filled.url("/#/" + LAG_ALERT), DESK);

    browser.find("#evidence-link").click();
    browser.awaitText("h2", "Lag windows");
    browser.awaitText(".lag .label", "decision");

    assertThat(browser.texts(".lag .label")).containsExactly("decision 167 s", "available 451 s");
    Object ratio =
        browser.run(
            "const [a, b] = document.querySelectorAll('.lag .bar'); return b.offsetWidth / a.offsetWidth");
    assertThat(((Number) ratio).doubleValue()).isBetween(2.6, 2.8);
  }

  @Test
  void aDeploymentShowsEachReplicasDistanceAsText() {
    browser.open(filled.url("/#/deployments/chat"), DESK);

    browser.awaitText("h2", "Drift between replicas");
    assertThat(String.join(" ", browser.texts("[data-key='Drift between replicas'] tbody tr")))
        .contains("leaky", "<b>2", "differs", "0.312", "from healthy", "quantisation");
  }

  @Test
  void aLoneWindowIsDrawn() {
    browser.open(filled.url("/#/deployments/chat"), DESK);
    browser.find("canvas");

    // Only the replicas' lines are this blue.
    String bluePixels =
        """
        const canvas = document.querySelector('canvas');
        const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((red, i) => i % 4 === 0 && data[i + 2] > red + 100).length
        """;
    eventually(() -> assertThat((Long) browser.run(bluePixels)).isGreaterThan(10));
  }

  @ParameterizedTest
  @CsvSource({
    "'', h1, 1 alert firing",
    "alerts, .alerts, Something is wrong",
    LAG_ALERT + ", .prose, Fix it.",
    "alerts/gone%, h2, No such alert",
    "fleets, td, unknown of 3",
    FLEET + ", .badge, provisional",
    "deployments, td, 80%",
    "deployments/chat, .reasons, 250 could be explained by a penalty",
    "studies, td, none is feasible",
    "studies/live%7Cspikes, .warnings, No trial passed.",
    "dead-letters, td, It ends too early.",
  })
  void everyViewCanBeLinkedToAndFitsAPhone(String route, String selector, String text) {
    browser.open(filled.url("/#/" + route), PHONE);

    browser.awaitText(selector, text);

    assertThat(browser.texts("main").get(0)).doesNotContain("undefined", "null", "NaN", "[object");
    assertThat(
            browser.run("const d = document.documentElement; return d.scrollWidth - d.clientWidth"))
        .isEqualTo(0L);
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void theTimeRangeIsInTheAddressAndTheThemeIsRemembered() {
    browser.open(filled.url("/#/deployments/chat"), DESK);
    browser.awaitText(".token", "sun");
    Object background = browser.run("return getComputedStyle(document.body).backgroundColor");

    browser.find("#range option[value='15m']").click();
    browser.find("#theme").click();
    browser.open(browser.run("return location.href").toString(), DESK);

    browser.awaitText(".note", "No violations in this time range");
    assertThat(browser.run("return getComputedStyle(document.body).backgroundColor"))
        .isNotEqualTo(background);
  }

  @Test
  void aNewInstallationAsksForItsTokenSaysHowToConnectAndSaysWhenItIsGone() {
    try (Pipeline pipeline = Pipeline.start("http: {token: open-sesame-0123456789}\n", Role.WEB)) {
      browser.open(pipeline.url("/"), DESK);
      browser.find("#token").sendKeys("wrong", Keys.ENTER);
      browser.awaitText("[role=alert]", "refused");

      browser.find("#token").sendKeys("open-sesame-0123456789", Keys.ENTER);

      browser.awaitText("h1", "Nothing is being watched yet");
      assertThat(String.join("\n", browser.texts("pre"))).contains("fleets:", "tap:");

      browser.find("#sign-out").click();
      browser.find("#token").sendKeys("open-sesame-0123456789", Keys.ENTER);
      browser.awaitText("h1", "Nothing is being watched yet");
    }

    browser.awaitText("#connection", "Connection lost");
    eventually(() -> assertThat(browser.texts("#live")).containsExactly("Offline"));
    browser.find("#live").click();
    assertThat(browser.texts("#live"))
        .as("a click must not pause it for good")
        .containsExactly("Offline");
  }

  @Test
  void thePageMayLoadNothingFromElsewhere() {
    assertThat(filled.get("/").headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe", "http", "*");
  }

  @Test
  void anUnchangedFileIsNotSentAgain() {
    String tag = filled.get("/assets/main.js").headers().firstValue("ETag").orElseThrow();

    assertThat(Http.get(filled.url("/assets/main.js"), "If-None-Match", tag).status())
        .isEqualTo(304);
    assertThat(Http.get(filled.url("/assets/dom.js"), "If-None-Match", tag).status())
        .isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"PageRoutes.class", "..%2Fviews%2Fopenapi.yaml", "missing.js", "views/", ""})
  void onlyThePagesOwnFilesAreServed(String name) {
    assertThat(filled.get("/assets/" + name).status()).isEqualTo(404);
  }

  /** A greedy request whose only token is not the best. */
  private static void postLeak(Pipeline pipeline, String id, String token) {
    String exchange =
        """
        {"id": "%s", "deployment": "chat & co/1", "replica": "replica-7", "request": {"temperature": 0},
         "response": {"model": "tiny", "choices": [{"index": 0, "logprobs": {"content": [
           {"token": %s, "logprob": -2.9, "top_logprobs": [
             {"token": " sea", "logprob": -0.3}, {"token": " sky", "logprob": -1.9}]}]}}]}}
        """
            .formatted(id, TextNode.valueOf(token));
    assertThat(pipeline.post("/api/v1/exchanges", exchange).status()).isEqualTo(202);
  }
}
