package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.ProfileConfig;
import io.fleetwatch.app.probe.ProbeRunner;
import io.fleetwatch.app.probe.ProbeRunner.Subject;
import io.fleetwatch.app.probe.ProbeVerdict;
import io.fleetwatch.app.probe.ReleaseGate;
import io.fleetwatch.app.probe.TargetReport;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.Destination;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.schemas.tokens.LogprobKind;
import java.io.PrintWriter;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "probe",
    description = {
      "Drives mixed greedy and sampled load at a server and audits it. It needs no broker.",
      "Each address and each data-parallel rank is a target, and the worst verdict decides."
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Every target passed.",
      "1:There is a violation, other than of a setting that the server ignores. Or there is"
          + " degenerate output: NaN or flat logprobs, an error about NaN, or loops in most replies at"
          + " temperature 1.3. Or the server differs from the saved release.",
      "2:Bad usage, or a file that is damaged, of another kind or from another route. Nothing is sent.",
      "3:Inconclusive: under 100 clean tokens came beside sampled requests; under half of the greedy"
          + " tokens were verified; over a tenth of the greedy requests or the waves failed; time ran out"
          + " before the mixed load; no sampled request was allowed or answered; no list ever revealed a"
          + " better token; under 24 fixed prompts could be compared; or noise could hide twice the least"
          + " effect."
    },
    footerHeading =
        "%nWith --json, each line has target, verdict, reason, engine and model, and after:%n",
    footer = {
      "  the load    verified_tokens, violations, estimated_temperature, prompt_tokens, waves,",
      "              longest_prompt_tokens, failed_requests, out_of_time, one_alternative_blind, ignored,",
      "              refused and notes; quiet and mixed, which count tokens by verdict; and defaults,",
      "              which is null unless the requests sent alone settled it",
      "  a leak      if it repeats, wave_file, and leak with requests, victim, sources, repeats and tries",
      "  --save      saved",
      "  --against   drift, with finding, cause, distance, noise, saved_noise, prompt_token_change,",
      "              least_effect and prompts"
    })
final class ProbeCommand implements Callable<Integer> {
  private static final String DEFAULT = " Default: ${DEFAULT-VALUE}.";

  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private ProbeTargetOptions target = new ProbeTargetOptions();
  @Mixin private ProbeFileOptions files = new ProbeFileOptions();

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "Default: the first that the server lists.")
  private @Nullable String model;

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      description =
          "vllm, vllm-gaudi, sglang, tgi, llamacpp or ollama. Default: what the server says it is, or else openai.")
  private @Nullable String engine;

  @Option(
      names = "--logprobs",
      paramLabel = "KIND",
      description =
          "raw, processed or logits, if the server was started with other than its engine's usual.")
  private @Nullable LogprobKind logprobs;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Take the aws block, and --deployment, from this file.")
  private @Nullable Path configFile;

  @Option(
      names = "--deployment",
      paramLabel = "NAME",
      description = "Use this deployment's engine, logprobs and defaults.")
  private @Nullable String deployment;

  @Option(
      names = "--quiet-requests",
      paramLabel = "N",
      description = "Greedy requests sent alone." + DEFAULT)
  private int quietRequests = 8;

  @Option(
      names = "--requests",
      paramLabel = "N",
      description =
          "Greedy requests sent beside sampled ones, of which there are at most 8 times as many."
              + DEFAULT)
  private int requests = 64;

  @Option(
      names = "--waves",
      paramLabel = "N",
      description = "Staged waves, with prompts of up to 9 times --prompt-tokens." + DEFAULT)
  private int waves = Plan.DEFAULT_WAVES;

  @Option(
      names = "--allow-sampled",
      description =
          "Send sampled requests to vllm-gaudi. They crash it if it uses speculative decoding.")
  private boolean allowSampled;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "Requests in flight, half of them greedy." + DEFAULT)
  private int concurrency = 8;

  @Option(
      names = "--prompt-tokens",
      paramLabel = "N",
      description =
          "The mixed load's prompt length. For a step budget (vLLM's --max-num-batched-tokens) over"
              + " 8,192, make it a third of that."
              + DEFAULT)
  private int promptTokens = Plan.DEFAULT_PROMPT_TOKENS;

  @Option(
      names = "--max-tokens",
      paramLabel = "N",
      description = "The most that a request generates." + DEFAULT)
  private int maxTokens = 128;

  @Option(
      names = "--time-limit",
      paramLabel = "DURATION",
      defaultValue = "5m",
      description = "For each target, and again for its fixed prompts." + DEFAULT)
  private Duration timeLimit = Duration.ZERO;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description =
          "Fixes the prompts, but for the first word of those in waves. Default: new ones each time.")
  private long seed = System.nanoTime();

  @Option(names = "--json", description = "Print one line of JSON for each target.")
  private boolean json;

  @Override
  public Integer call() throws InterruptedException {
    Config config = configFile == null ? ConfigFile.parse("") : ConfigFile.read(configFile);
    Destination destination = target.destination(config.fleets().aws());
    Plan plan = plan();
    PrintWriter out = spec.commandLine().getOut();
    ProbeRunner runner =
        new ProbeRunner(profile(config), Clock.systemUTC(), this::progress, batch -> {});
    ReleaseGate gate = new ReleaseGate(runner, files.checks(destination.chat()));
    ProbeVerdict worst = ProbeVerdict.PASS;
    for (Supplier<Target> opener : targets(destination)) {
      try (Target opened = open(opener)) {
        for (Subject subject : runner.subjects(opened, plan)) {
          TargetReport report = gate.check(subject);
          out.println(json ? report.json() : report.text());
          out.flush();
          worst = worst.orWorse(report.verdict());
        }
      }
    }
    return switch (worst) {
      case PASS -> Exit.FINE;
      case INCONCLUSIVE -> Exit.INCONCLUSIVE;
      case FAIL -> Exit.FINDING;
    };
  }

  private void progress(String line) {
    PrintWriter err = spec.commandLine().getErr();
    err.println(Terminal.text(line));
    err.flush();
  }

  private Plan plan() {
    if (timeLimit.isZero() || timeLimit.toDays() > 7) {
      throw new UserError("--time-limit must be longer than zero, and at most 7d.");
    }
    return new Plan(
        model,
        within("--quiet-requests", quietRequests, 0, Plan.MAX_REQUESTS),
        files.replays() ? 0 : within("--requests", requests, 1, Plan.MAX_REQUESTS),
        within("--concurrency", concurrency, 2, Plan.MAX_CONCURRENCY),
        within("--prompt-tokens", promptTokens, 1, Plan.MAX_PROMPT_TOKENS),
        within("--max-tokens", maxTokens, 1, Plan.MAX_TOKENS),
        timeLimit,
        seed,
        new Plan.Depth(
            within("--waves", waves, files.replays() ? 1 : 0, Plan.MAX_WAVES), true, allowSampled));
  }

  private DeploymentProfile profile(Config config) {
    if (deployment != null && config.deployment(deployment).isEmpty()) {
      throw new UserError(
          "There is no deployment " + deployment + ". Give the --config that describes it.");
    }
    DeploymentProfile profile =
        ProfileConfig.byName(config)
            .apply(Objects.requireNonNullElse(deployment, DeploymentProfile.DEFAULT_NAME));
    if (logprobs != null) {
      profile = profile.withLogprobs(logprobs);
    }
    try {
      return engine == null ? profile : profile.withEngine(Engine.named(engine));
    } catch (IllegalArgumentException e) {
      throw new UserError("--engine: " + e.getMessage() + ".", e);
    }
  }

  private static List<Supplier<Target>> targets(Destination destination) {
    try {
      return destination.targets();
    } catch (UnknownHostException e) {
      throw new UserError("--url: its host has no address: " + e.getMessage() + ".", e);
    }
  }

  private static Target open(Supplier<Target> opener) {
    try {
      return opener.get();
    } catch (IllegalArgumentException noRegion) {
      throw new UserError(noRegion.getMessage() + ".", noRegion);
    }
  }

  private static int within(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new UserError(
          "%s must be from %s to %s (got %s).".formatted(option, least, most, value));
    }
    return value;
  }
}
