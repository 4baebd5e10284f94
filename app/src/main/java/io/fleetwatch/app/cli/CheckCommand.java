package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.check.CheckReport;
import io.fleetwatch.app.check.ReplicaEndingTally;
import io.fleetwatch.app.check.Verdicts;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.ProfileConfig;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.exchanges.BatchPairs;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.Exchange;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.exchanges.TextPolicy;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "check",
    description = "Audits recorded exchanges. It needs no broker.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Some tokens were verified, and none is a violation.",
      "1:There is a violation, or a replica that runs hot.",
      "2:A file or a line could not be read.",
      "3:No token could be verified."
    },
    footerHeading = "%nWith --json, each line has:%n",
    footer = {
      "  id, and tokens, which counts the clean, unverifiable and sampled ones and the violations",
      "  clean, unverifiable, sampled, unreported, sampled_unreported, judged, judged_share, reasons",
      "  violations, each with kind, choice, position, token, logprob, best_token, best_logprob and gap",
      "  hot_replica, on the line that proves one",
      "A position counts a choice's tokens from 0. Reasoning tokens count. An echoed prompt and",
      "unreported tokens do not."
    })
final class CheckCommand implements Callable<Integer> {
  /** A file of another kind altogether would otherwise bury the results. */
  private static final int MAX_COMPLAINTS = 1000;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description =
          "JSON Lines, a JSON array, one object, SageMaker Data Capture, or a batch job's input"
              + " and output; plain or gzip. - is standard input.")
  private List<Path> files = List.of();

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      description =
          "The server, for exchanges that don't name theirs: vllm, vllm-gaudi, sglang, tgi, llamacpp, ollama"
              + " or openai (the default, for any compatible server). It outranks --config.")
  private @Nullable String engineName;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Take each deployment's engine, defaults and harmless fields from this file.")
  private @Nullable Path configFile;

  @Option(
      names = "--deployment",
      paramLabel = "NAME",
      description = "The configured deployment, for exchanges that don't name theirs.")
  private @Nullable String deployment;

  @Option(names = "--json", description = "Print one line of JSON for each exchange, in order.")
  private boolean json;

  private final CheckReport report = new CheckReport();
  private final Lease memory = HeapShares.forCommand().lease();
  private final SequenceJudge judge = new SequenceJudge();
  private final ReplicaEndingTally endings = new ReplicaEndingTally();
  private long complaints;
  private boolean badInput;

  @Override
  public Integer call() {
    Function<String, DeploymentProfile> profiles = profiles();
    BatchPairs batches = new BatchPairs(memory);
    for (Path file : files) {
      boolean standardInput = file.toString().equals("-");
      String name = standardInput ? "standard input" : file.toString();
      try (InputStream in = standardInput ? System.in : Files.newInputStream(file);
          ExchangeFile exchanges = ExchangeFile.open(in, Long.MAX_VALUE, memory)) {
        check(name, exchanges.pairingIn(batches, name), profiles);
      } catch (IOException e) {
        badInput = true;
        complain(name + ": " + describe(file, e));
      }
    }
    for (BatchPairs.Unpaired half : batches.unpaired()) {
      badInput |= half.losesTokens() || !report.hasExchanges();
      complain(half.file() + ", line " + half.line() + ": " + half.reason());
    }
    if (complaints > MAX_COMPLAINTS) {
      spec.commandLine().getErr().println((complaints - MAX_COMPLAINTS) + " more are not shown.");
    }
    endings.warnings().stream().map(Terminal::text).forEach(spec.commandLine().getErr()::println);
    if (!json && (report.hasExchanges() || !badInput)) {
      report.printSummary(spec.commandLine().getOut());
    }
    if (report.hasFindings()) {
      return Exit.FINDING;
    }
    return badInput ? Exit.BAD_INPUT : report.hasCleanTokens() ? Exit.FINE : Exit.INCONCLUSIVE;
  }

  private Function<String, DeploymentProfile> profiles() {
    Config config = configFile == null ? ConfigFile.parse("") : ConfigFile.read(configFile);
    if (deployment != null && config.deployment(deployment).isEmpty()) {
      throw new UserError(
          "There is no deployment " + deployment + ". Give the --config that describes it.");
    }
    Engine engine = engine();
    Function<String, DeploymentProfile> configured = ProfileConfig.byName(config);
    return name -> {
      boolean unnamed = name.equals(DeploymentProfile.DEFAULT_NAME);
      DeploymentProfile profile =
          configured.apply(unnamed && deployment != null ? deployment : name);
      // Nothing is published from here, so text is only withheld where a deployment forbids it.
      if (profile.tokenText() != TextPolicy.NONE) {
        profile = profile.withTokenText(TextPolicy.ALL);
      }
      return engine == null ? profile : profile.withEngine(engine);
    };
  }

  private @Nullable Engine engine() {
    try {
      return engineName == null ? null : Engine.named(engineName);
    } catch (IllegalArgumentException e) {
      throw new UserError("--engine: " + e.getMessage() + ".");
    }
  }

  private void check(String name, ExchangeFile file, Function<String, DeploymentProfile> profiles)
      throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    boolean empty = true;
    for (ExchangeFile.Item item; (item = file.next()) != null; empty = false) {
      String place = name + ", line " + item.line();
      if (item instanceof ExchangeFile.Bad bad) {
        badInput = true;
        complain(place + ": " + bad.reason());
      } else if (item instanceof ExchangeFile.Good good) {
        Exchange exchange = good.exchange();
        try (Lease findings = memory.part()) {
          Verdicts verdicts = new Verdicts(exchange.name(), judge, findings);
          exchange
              .read(
                  profiles,
                  Origin.IMPORT,
                  Instant.EPOCH,
                  batch -> {
                    verdicts.add(batch);
                    endings.add(batch);
                  })
              .ifPresent(fault -> complain(place + ": the response was not all read: " + fault));
          if (verdicts.isCutShort()) {
            complain(
                place
                    + ": it has more violations than fit in memory, so its later tokens are left out; raise the heap (-Xmx)");
          }
          report.count(verdicts);
          if (json) {
            out.println(Terminal.json(verdicts.json()));
          } else {
            CheckReport.printViolations(out, place, verdicts);
          }
        }
      }
    }
    if (empty) {
      complain(name + ": there are no exchanges in it");
    }
  }

  private void complain(String message) {
    if (++complaints <= MAX_COMPLAINTS) {
      spec.commandLine().getErr().println(Terminal.text(message));
    }
  }

  private static String describe(Path file, IOException e) {
    if (e instanceof NoSuchFileException) {
      return "there is no such file";
    }
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    return Files.isDirectory(file)
        ? "this is a folder; name the files in it"
        : Failures.describe(e);
  }
}
