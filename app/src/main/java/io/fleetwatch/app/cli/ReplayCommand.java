package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.manifests.PolicyFile;
import io.fleetwatch.app.manifests.Sweep;
import io.fleetwatch.app.replay.ReplayFindings;
import io.fleetwatch.app.replay.ReplayJson;
import io.fleetwatch.app.replay.ReplayPage;
import io.fleetwatch.app.replay.ReplayRequest;
import io.fleetwatch.app.replay.ReplayText;
import io.fleetwatch.app.report.FleetPast;
import io.fleetwatch.app.text.HtmlPage;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.streams.policies.ModelledHpa;
import io.fleetwatch.streams.study.StudyLimits;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "replay",
    description =
        "Models how other scaling policies would have met a fleet's recorded demand, and ranks them. It needs no broker.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:There is a winner.",
      "1:No policy is feasible.",
      "2:The input is wrong or incomplete.",
      "3:The model does not match the fleet's own decisions.",
      "4:A source could not be read."
    },
    footer = {
      "%nKeys for --vary, on an HPA or KEDA, and on AWS:",
      "  target        the metric's target; TargetValue, or the high alarm's threshold",
      "  window        the stabilisation window for scaling up; a step policy's high alarm's evaluation",
      "  down-window   the same for scaling down",
      "  cooldown      KEDA's cooldownPeriod; every cooldown and warm-up",
      "  min, max      the limits on the count",
      "%nWith --json, the object has:",
      "  replays       for each policy and variant, in the order given: policy, rank, feasible, reasons,",
      "                breach_percent, decision_lag, cost, elasticity, days, and decisions (each change",
      "                of the desired count, as time and desired)",
      "  own_policy    the same for the fleet's own policy, with its match; null if unchecked",
      "  winner        the best feasible policy",
      "  ranking       all names, in order",
      "  trusted       whether the match is good; null if unchecked",
      "  warnings and assumptions, as in the text"
    })
final class ReplayCommand implements Callable<Integer> {
  private static final int MOST_REPLAYS = 200;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      required = true,
      description =
          "An HPA, a KEDA ScaledObject, or AWS's JSON of a policy. Repeat it for several.")
  private List<Path> policies = new ArrayList<>();

  @Option(
      names = "--vary",
      paramLabel = "KEY=VALUE,VALUE",
      description =
          "Try each policy with each value of a key below. Repeat it for every combination of several"
              + " keys, up to 200 replays in all.")
  private List<String> vary = new ArrayList<>();

  @Mixin private PastOptions pasts = new PastOptions();

  @Option(
      names = "--resource",
      paramLabel = "NAME",
      description =
          "Needed if there are several fleets. If two share a name, write `NAME in REGION`.")
  private @Nullable String resource;

  @Option(
      names = "--provisioning",
      paramLabel = "DURATION",
      description =
          "From a decision until the replica is in service. Default: the recording's median.")
  private @Nullable Duration provisioning;

  @Option(
      names = "--load-threshold",
      paramLabel = "LOAD",
      description = "The most that one replica should have. Default: the recording's.")
  private @Nullable Double threshold;

  @Option(
      names = "--metric-delay",
      paramLabel = "DURATION",
      description = "How old a metric is when the autoscaler sees it. Default: 0s.")
  private Duration metricDelay = Duration.ZERO;

  @Option(
      names = "--sync-period",
      paramLabel = "DURATION",
      description = "The HPA controller's. Default: 15s.")
  private Duration sync = ModelledHpa.USUAL_SYNC;

  @Mixin private LimitOptions limits = new LimitOptions();

  @Option(names = "--json", description = "Print one JSON object rather than text.")
  private boolean json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also write a self-contained page with a timeline for each policy.")
  private @Nullable Path html;

  @Override
  public Integer call() {
    ReplayRequest request = request();
    Prices prices = pasts.prices();
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    List<String> names = new ArrayList<>();
    List<FleetPast> chosen = new ArrayList<>();
    OptionalInt failure =
        pasts.read(
            pasts.config(),
            err,
            past -> {
              names.add(FleetNames.describe(past.fleet()));
              // A second is kept only to show that the choice is unclear.
              if (isMeant(past.fleet()) && chosen.size() < 2) {
                chosen.add(past);
              }
            });
    if (failure.isPresent()) {
      return failure.getAsInt();
    } else if (chosen.size() != 1) {
      throw new UserError(
          "Choose one of the fleets with --resource: " + String.join(", ", names) + ".");
    }
    FleetPast past = chosen.get(0);
    ReplayFindings findings =
        ReplayFindings.of(past, request, prices.of(past.fleet()), pasts.problems());
    if (json) {
      out.println(Terminal.json(ReplayJson.of(findings)));
    } else {
      ReplayText.lines(findings).forEach(out::println);
    }
    if (html != null) {
      HtmlPage.write(html, ReplayPage.html(findings), err);
    }
    if (findings.winner() == null) {
      return findings.isDistrusted() ? Exit.INCONCLUSIVE : Exit.FINDING;
    }
    return pasts.has(Severity.ERROR) ? Exit.BAD_INPUT : Exit.FINE;
  }

  private boolean isMeant(FleetId fleet) {
    return resource == null
        || resource.equals(fleet.getResource())
        || resource.equals(FleetNames.describe(fleet));
  }

  private ReplayRequest request() {
    List<Sweep> sweeps = vary.stream().map(Sweep::new).toList();
    if (sweeps.stream().map(Sweep::key).distinct().count() < sweeps.size()) {
      throw new UserError("Give all of a key's values in one --vary, such as target=8,10.");
    } else if (sweeps.stream().mapToDouble(Sweep::size).reduce(policies.size(), (a, b) -> a * b)
        > MOST_REPLAYS) {
      throw new UserError(
          "That is over %d replays. Try fewer policies or values.".formatted(MOST_REPLAYS));
    } else if (threshold != null && !(threshold > 0 && Double.isFinite(threshold))) {
      throw new UserError("--load-threshold must be a number above 0.");
    } else if (sync.toSeconds() < 1 || sync.compareTo(Duration.ofMinutes(5)) > 0) {
      throw new UserError("--sync-period must be from 1s to 5m.");
    } else if (Stream.of(provisioning, metricDelay)
        .anyMatch(d -> d != null && d.compareTo(Duration.ofDays(1)) > 0)) {
      throw new UserError("--provisioning and --metric-delay must each be at most 1d.");
    }
    return new ReplayRequest(
        PolicyFile.read(policies),
        sweeps,
        provisioning,
        threshold,
        sync,
        metricDelay,
        limits.externalScaler() != null,
        new StudyLimits(limits.maxLagSeconds(), limits.maxBreachPercent(), limits.costWeight()));
  }
}
