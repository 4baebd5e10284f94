package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ProfileConfig;
import io.fleetwatch.app.study.StudyImport;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.producers.exchanges.BatchPairs;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.Doubts;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.producers.recordings.Place;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.producers.recordings.Shipment;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "import",
    description = {
      "Publishes a study's files, or recorded exchanges, to the topics. Nobody is paged for them, and importing them again changes nothing.",
      "A study gets a namespace of its own, which is printed. Corrected data, or other limits, get a new one."
    })
final class ImportCommand implements Callable<Integer> {
  /** The topologies would dead-letter what lies much further ahead. */
  private static final Duration MAX_AHEAD = Duration.ofMinutes(1);

  private static final int MAX_COMPLAINTS = 1000;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "PATH", arity = "1..*", description = "Files or folders.")
  private List<Path> paths = List.of();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "Starts the namespace's name, which ends in a hash of the data. Default: ${DEFAULT-VALUE}.")
  private String name = "import";

  @Mixin private LimitOptions limits = new LimitOptions();
  @Mixin private InstallationOptions installation = new InstallationOptions();

  private final Instant now = Instant.now();
  private final Lease memory = HeapShares.forCommand().lease();
  private final BatchPairs batches = new BatchPairs(memory);
  private long badLines;

  @Override
  public Integer call() throws IOException {
    if (!name.matches("[\\w.-]{1,64}")) {
      throw new UserError("--name must be 1 to 64 letters, digits, dots, hyphens or underscores.");
    }
    Reading reading = Reading.of(paths);
    Problems.print(reading.problems(), spec.commandLine().getErr());
    if (reading.has(Severity.FATAL)) {
      throw new UserError("Nothing was imported.");
    }
    List<Recording> recordings =
        Doubts.of(reading.problems()).addTo(limits.applyTo(reading.recordings()));
    check(recordings, reading.exchangeFiles());
    Config config = installation.config();
    try (KafkaSink sink = installation.cluster(config).sink()) {
      if (!recordings.isEmpty()) {
        StudyImport study = new StudyImport(name, recordings);
        study.publish(sink);
        say(
            "Runs imported: "
                + recordings.stream().mapToInt(recording -> recording.runs().size()).sum());
        spec.commandLine().getOut().println(study.namespace());
      }
      for (Path file : reading.exchangeFiles()) {
        publishExchanges(file, ProfileConfig.byName(config), new Shipment(sink));
      }
    }
    reportUnpaired();
    return badLines > 0 || reading.has(Severity.ERROR) ? Exit.BAD_INPUT : Exit.FINE;
  }

  private void check(List<Recording> recordings, List<Path> exchangeFiles) {
    if (recordings.isEmpty() && exchangeFiles.isEmpty()) {
      throw new UserError("The files hold neither a study's rows nor exchanges.");
    }
    for (Recording recording : recordings) {
      if (isFuture(recording.end())) {
        throw new UserError(
            "The rows of %s reach %s, which is in the future. Check their time zone."
                .formatted(FleetNames.describe(recording.fleet()), recording.end()));
      }
    }
    StudyImport.firstRefusal(recordings, now)
        .ifPresent(
            cause -> {
              throw new UserError("Nothing was imported, since the service would refuse " + cause);
            });
    for (Path file : exchangeFiles) {
      if (!Files.isRegularFile(file)) {
        throw new UserError(
            file + " is a pipe, and exchanges are read twice. Save them to a file.");
      }
    }
  }

  private void publishExchanges(
      Path file, Function<String, DeploymentProfile> profiles, Shipment shipment)
      throws IOException {
    long count = 0;
    try (ExchangeFile exchanges =
        ExchangeFile.open(Files.newInputStream(file), Long.MAX_VALUE, memory)
            .pairingIn(batches, file.toString())) {
      for (ExchangeFile.Item item; (item = exchanges.next()) != null; ) {
        Place place = new Place(file.toString(), Math.toIntExact(item.line()));
        if (item instanceof ExchangeFile.Bad bad) {
          reject(place, bad.reason());
        } else if (item instanceof ExchangeFile.Good good) {
          if (isFuture(good.exchange().time().orElse(now))) {
            reject(place, "its time is in the future; check its time zone");
            continue;
          }
          try {
            good.exchange()
                .publish(
                    profiles,
                    Origin.IMPORT,
                    now,
                    batch -> shipment.add(Topics.TOKENS, List.of(batch)))
                .ifPresent(
                    fault ->
                        say("warning: " + place + ": the response was not all read: " + fault));
            count++;
          } catch (UnreadableException e) {
            reject(place, String.valueOf(e.getMessage()));
          }
        }
      }
    }
    shipment.await();
    say("Exchanges imported from " + file + ": " + count);
  }

  private void reportUnpaired() {
    long warnings = 0;
    for (BatchPairs.Unpaired half : batches.unpaired()) {
      Place place = new Place(half.file(), Math.toIntExact(half.line()));
      if (half.losesTokens()) {
        reject(place, half.reason());
      } else if (++warnings <= MAX_COMPLAINTS) {
        say("warning: " + place + ": " + half.reason());
      }
    }
  }

  private boolean isFuture(Instant time) {
    return time.isAfter(now.plus(MAX_AHEAD));
  }

  private void reject(Place place, String cause) {
    if (++badLines <= MAX_COMPLAINTS) {
      say("error: " + place + ": " + cause);
    } else if (badLines == MAX_COMPLAINTS + 1) {
      say("Further bad lines are not shown.");
    }
  }

  private void say(String message) {
    spec.commandLine().getErr().println(Terminal.text(message));
  }
}
