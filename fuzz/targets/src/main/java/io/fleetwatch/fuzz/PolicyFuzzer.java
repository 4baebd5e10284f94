package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.manifests.PolicyContext;
import io.fleetwatch.app.manifests.PolicyFile;
import io.fleetwatch.app.manifests.Sweep;
import io.fleetwatch.app.replay.ReplayFindings;
import io.fleetwatch.app.replay.ReplayJson;
import io.fleetwatch.app.replay.ReplayRequest;
import io.fleetwatch.app.replay.ReplayText;
import io.fleetwatch.app.report.FleetPast;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.policies.ModelledHpa;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.streams.replay.PolicyReplay;
import io.fleetwatch.streams.study.StudyLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Any policy file is refused, or replays within its own limits. Its length picks a setting to vary.
 */
public final class PolicyFuzzer {
  private static final List<Sweep> SWEEPS =
      Stream.of("target=8", "window=30s", "down-window=0", "cooldown=1m", "min=1", "max=7")
          .map(Sweep::new)
          .toList();

  private static final String CAPACITY =
      """
      time,resource,desired,current,policy_load_threshold
      1800000000,llm/chat,2,2,10
      """;
  private static final String DEMAND =
      """
      time,resource,signal,period_seconds,value
      1800000000,llm/chat,demand,300,18
      1800000300,llm/chat,demand,300,400
      1800000600,llm/chat,demand,900,0
      1800001500,llm/chat,demand,300,35
      """;
  private static final FleetPast PAST = past();
  private static final PolicyContext CONTEXT =
      new PolicyContext(
          FleetPolicy.newBuilder().setLoadThreshold(10.0).build(), ModelledHpa.USUAL_SYNC);

  private PolicyFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    Path file = InputFiles.write("policy.yaml", bytes);
    int sweep = bytes.length % (2 * SWEEPS.size());
    ReplayFindings findings;
    try {
      ReplayRequest request =
          new ReplayRequest(
              PolicyFile.read(List.of(file)),
              sweep < SWEEPS.size() ? List.of(SWEEPS.get(sweep)) : List.of(),
              Duration.ofMinutes(1),
              null,
              ModelledHpa.USUAL_SYNC,
              Duration.ZERO,
              false,
              StudyLimits.UNSET);
      findings = ReplayFindings.of(PAST, request, 1.0, List.of());
    } catch (UserError e) {
      Invariants.checkRefusal(e.getMessage());
      return;
    }
    Invariants.checkNumbers(ReplayJson.of(findings));
    require(!ReplayText.lines(findings).isEmpty(), "a replay has a table");
    for (PolicyFile policy : PolicyFile.read(List.of(file))) {
      ScalingModel model = policy.candidate(CONTEXT).model();
      for (CountChange decision : PolicyReplay.of(model, findings.yardstick()).decisions()) {
        require(
            decision.desired() >= model.min() && decision.desired() <= model.max(),
            "a count is within the policy's limits: " + decision);
      }
    }
  }

  private static FleetPast past() {
    try {
      List<Path> files =
          List.of(
              InputFiles.write("capacity.csv", CAPACITY.getBytes(UTF_8)),
              InputFiles.write("metrics.csv", DEMAND.getBytes(UTF_8)));
      return FleetPast.of(Reading.of(files).recordings().get(0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
