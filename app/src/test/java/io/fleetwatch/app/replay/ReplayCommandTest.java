package io.fleetwatch.app.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayCommandTest {
  private static final Path FIELD = Path.of("../testdata/field/replay");
  private static final Path NO_WINDOW = FIELD.resolve("no-window/hpa.yaml");
  private static final Path WINDOW = FIELD.resolve("window-60/hpa.yaml");
  private static final long START = 1_798_219_200;

  /** The seconds are those of the real controller's decisions on this demand. */
  @ParameterizedTest
  @CsvSource({"no-window,0,4,73", "no-window,1,8,318", "window-60,0,4,119"})
  void itDecidesAsTheRealControllerDid(String name, int index, int desired, long second) {
    Path folder = FIELD.resolve(name);
    JsonNode decision =
        json(
                "--policy",
                folder.resolve("hpa.yaml"),
                "--provisioning",
                "45s",
                folder.resolve("load"))
            .at("/replays/0/decisions/" + index);

    assertThat(decision.path("desired").asInt()).isEqualTo(desired);
    assertThat(Instant.parse(decision.path("time").asText()).getEpochSecond())
        .isCloseTo(START + second, within(15L));
  }

  @Test
  void theFleetsOwnPolicyIsRebuiltAndCheckedWithDemandFromLoadAndTheMedianProvisioning()
      throws IOException {
    JsonNode json = json("--policy", WINDOW, "--price", "2", recording(5, "11"));

    assertThat(json.at("/own_policy/rebuilt").asBoolean()).isTrue();
    assertThat(json.at("/own_policy/match/share").asDouble()).isEqualTo(1);
    assertThat(json.path("trusted").asBoolean()).isTrue();
    assertThat(json.path("provisioning_seconds").asDouble()).isEqualTo(45);
    assertThat(json.path("winner").asText()).isEqualTo("(the fleet's own)");
    assertThat(json.path("warnings")).isEmpty();
    assertThat(json.path("replays"))
        .singleElement()
        .matches(replay -> replay.path("modelled").asBoolean());
    assertThat(json.at("/replays/0/cost").asDouble())
        .isEqualTo(2 * json.at("/replays/0/elasticity/instance_hours").asDouble());
  }

  @Test
  void aGivenPolicyThatGivesTheRecordedDecisionsIsTheFleetsOwn() throws IOException {
    JsonNode json = json("--policy", NO_WINDOW, "--policy", WINDOW, recording(60, ""));

    assertThat(json.at("/own_policy/policy").asText()).isEqualTo(WINDOW.toString());
    assertThat(json.path("ranking"))
        .map(JsonNode::asText)
        .containsExactly(NO_WINDOW.toString(), WINDOW.toString());
  }

  @Test
  void whenTheOwnPolicyMatchesBadlyNothingWinsAndEveryOutputSaysSo() throws IOException {
    Path page = Scratch.folder().resolve("replay.html");
    Path recording = recording(100, "11");

    Cli replay = Cli.run("replay", "--policy", NO_WINDOW, "--html", page, recording);

    assertThat(replay.code()).isEqualTo(3);
    assertThat(List.of(replay.out(), Files.readString(page).replace("&#39;", "'")))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains(
                        "matches 0%",
                        "can't be trusted",
                        "modelled, not measured",
                        "Demand does not depend on capacity")
                    .doesNotContain("Modelled winner"));
    assertThat(json("--policy", NO_WINDOW, recording).path("winner").isNull()).isTrue();
  }

  @Test
  void aSweepIsHeldToOneThresholdSoALaxTargetDoesNotWin() {
    JsonNode json =
        json(
            "--policy",
            NO_WINDOW,
            "--vary",
            "target=100,10",
            "--vary",
            "window=1m,0s",
            "--provisioning",
            "45s",
            FIELD.resolve("no-window/load"));

    assertThat(json.path("replays").valueStream())
        .extracting(
            replay -> replay.path("policy").asText(), replay -> replay.path("feasible").asBoolean())
        .containsExactly(
            tuple("hpa target=100 window=1m", false), tuple("hpa target=100 window=0s", false),
            tuple("hpa target=10 window=1m", true), tuple("hpa target=10 window=0s", true));
    assertThat(json.path("winner").asText()).isEqualTo("hpa target=10 window=0s");
  }

  @Test
  void thePageHasATimelineForEachPolicyAndKeepsNamesAsText() throws IOException {
    Path page = Scratch.folder().resolve("replay.html");
    Path policy = Scratch.file("<i>.yaml", Files.readString(WINDOW));

    Cli.run("replay", "--policy", policy, "--html", page, recording(5, "11"));

    assertThat(Files.readString(page)).contains("&lt;i&gt;").doesNotContain("<i>");
    assertThat(Files.readString(page).split("<svg ", -1)).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --json | 2 | such as --provisioning 5m
          --provisioning=45s --max-lag=1s | 1 | No policy is feasible
          --provisioning=45s --max-breach=5 | 1 | over the limit of 5%
          --provisioning=45s --resource=other | 2 | with --resource: llm/chat
          --provisioning=45s --vary=window=2h | 2 | window=2h can't be replayed
          --vary=speed=2 | 2 | The keys are: target, window
          --vary=target=1, | 2 | must be a number
          --vary=min=1 --vary=min=2 | 2 | in one --vary
          --sync-period=0s | 2 | from 1s to 5m
          """)
  void theExitCodeAndTheWordsSayWhatWentWrong(String flags, int code, String words) {
    Cli replay =
        Cli.run(
            Stream.concat(
                    Stream.of("replay", "--policy", NO_WINDOW, FIELD.resolve("no-window/load")),
                    Stream.of(flags.split(" ", -1)))
                .toArray());

    assertThat(replay.code()).isEqualTo(code);
    assertThat(replay.out() + replay.err()).contains(words);
  }

  @Test
  void aNegativeDemandIsNamedAndNotSkipped() throws IOException {
    Path folder = Scratch.folder();
    Files.writeString(
        folder.resolve("capacity.csv"),
        "time,resource,desired,current\n2026-03-01T00:00:00Z,chat,1,1\n");
    Files.writeString(
        folder.resolve("metrics.csv"),
        "time,resource,signal,period_seconds,value\n2026-03-01T00:00:00Z,chat,demand,60,-5\n");

    Cli replay = Cli.run("replay", "--policy", WINDOW, folder);

    assertThat(replay.code()).isEqualTo(2);
    assertThat(replay.err()).contains("demand is -5.0 at 2026-03-01T00:00:00Z");
  }

  /** Demand doubles at 100 s and at 400 s. The fleet follows after a lag, and is ready in 45 s. */
  private static Path recording(int lag, String threshold) throws IOException {
    IntUnaryOperator needed = second -> second < 100 ? 2 : second < 400 ? 4 : 8;
    StringBuilder capacity =
        new StringBuilder("time,resource,desired,current,policy_load_threshold\n");
    StringBuilder metrics = new StringBuilder("time,resource,signal,period_seconds,value\n");
    for (int second = 0; second < 700; second += 5) {
      int ready = needed.applyAsInt(second - lag - 45);
      capacity.append(
          "%d,chat,%d,%d,%s\n"
              .formatted(START + second, needed.applyAsInt(second - lag), ready, threshold));
      metrics.append(
          "%d,chat,load,5,%d\n".formatted(START + second, 10 * needed.applyAsInt(second) / ready));
    }
    Path folder = Scratch.folder();
    Files.writeString(folder.resolve("capacity.csv"), capacity);
    Files.writeString(folder.resolve("metrics.csv"), metrics);
    return folder;
  }

  private static JsonNode json(Object... args) {
    Cli replay = Cli.run(Stream.concat(Stream.of("replay", "--json"), Stream.of(args)).toArray());
    assertThat(replay.err()).isEmpty();
    return Http.parse(replay.out());
  }
}
