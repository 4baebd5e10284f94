package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.deadletters.Replay;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.streams.plumbing.Rejection;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "dead-letters",
    description = "Lists and replays input records that could not be used.",
    subcommands = {DeadLettersCommand.ListLetters.class, DeadLettersCommand.ReplayLetters.class})
final class DeadLettersCommand {
  /** Which dead letters a subcommand works on. */
  static final class Choice {
    @Option(
        names = "--topic",
        paramLabel = "TOPIC",
        description = "Only those from this input, such as `tokens`.")
    private @Nullable String topic;

    @Option(
        names = "--reason",
        paramLabel = "REASON",
        description =
            "Only those that were undecodable, invalid, oversized, late, future or rule_failed.")
    private Rejection.@Nullable Reason reason;

    Predicate<DeadLetter> in(Topics topics) {
      String name = topic == null ? null : topics.name(input(topics, topic));
      return letter ->
          (name == null || name.equals(letter.getTopic()))
              && (reason == null || reason.word().equals(letter.getReason()));
    }

    private static Topic<?> input(Topics topics, String name) {
      return topics
          .find(name)
          .filter(Topics.INPUTS::contains)
          .orElseThrow(
              () ->
                  new UserError(
                      "There is no input topic " + name + ". Choose from " + Topics.INPUTS + "."));
    }
  }

  @Command(name = "list", description = "Prints the latest dead letters, oldest first.")
  static final class ListLetters implements Callable<Integer> {
    private static final int MAX_LIMIT = 1000;

    @Spec private CommandSpec spec = CommandSpec.create();
    @Mixin private InstallationOptions installation = new InstallationOptions();
    @Mixin private Choice choice = new Choice();

    @Option(
        names = "--since",
        paramLabel = "DURATION",
        description = "Only those set aside this recently, such as 10m.")
    private @Nullable Duration since;

    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "How many to print, up to 1000. Default: ${DEFAULT-VALUE}.")
    private int limit = 100;

    @Option(names = "--json", description = "Print JSON Lines, with each value in Base64.")
    private boolean json;

    @Override
    public Integer call() {
      if (limit < 1 || limit > MAX_LIMIT) {
        throw new UserError(
            "--limit must be from 1 to %s, not %s. `tail dead-letters` prints them all."
                .formatted(MAX_LIMIT, limit));
      }
      Config config = installation.config();
      Predicate<DeadLetter> chosen = choice.in(config.cluster().topics());
      Queue<DeadLetter> latest =
          new PriorityQueue<>(
              Comparator.comparing(DeadLetter::getTime).thenComparingLong(DeadLetter::getOffset));
      AtomicLong found = new AtomicLong();
      try (Follower follower = new Follower(installation.cluster(config), "dead-letters")) {
        follower
            .on(
                Topics.DEAD_LETTERS,
                since == null ? Instant.EPOCH : Instant.now().minus(since),
                entry -> {
                  if (entry.value() != null && chosen.test(entry.value())) {
                    latest.add(entry.value());
                    if (found.incrementAndGet() > limit) {
                      latest.remove();
                    }
                  }
                })
            .readToEnd();
      }
      int shown = latest.size();
      PrintWriter out = spec.commandLine().getOut();
      while (!latest.isEmpty()) {
        out.println(line(latest.remove()));
      }
      spec.commandLine()
          .getErr()
          .println(
              shown == 0
                  ? "No dead letters."
                  : "Dead letters shown: " + shown + " of " + found + ".");
      return Exit.FINE;
    }

    private String line(DeadLetter letter) {
      return json
          ? Terminal.json(RecordJson.of(letter))
          : Terminal.text(
              "%s  %s[%s]@%s  %s: %s"
                  .formatted(
                      letter.getTime(),
                      letter.getTopic(),
                      letter.getPartition(),
                      letter.getOffset(),
                      letter.getReason(),
                      letter.getDetail()));
    }
  }

  @Command(
      name = "replay",
      description = {
        "Sends dead letters' original bytes back to their topics, under the correct key.",
        "That helps when the fault was outside the value: a wrong key, a schema missing from the"
            + " registry, or a time that has since come. A record that fails again is a new dead letter,"
            + " and one that was cut short is skipped.",
        "Each letter is replayed once, which the consumer groups <prefix>-replay-<topic>-<reason>"
            + " remember. Run one replay at a time. If it is killed, the next may repeat up to 500"
            + " records, and a tap's then count twice."
      })
  static final class ReplayLetters implements Callable<Integer> {
    @Spec private CommandSpec spec = CommandSpec.create();
    @Mixin private InstallationOptions installation = new InstallationOptions();
    @Mixin private Choice choice = new Choice();

    @Option(names = "--dry-run", description = "Count them, and send nothing.")
    private boolean dryRun;

    @Override
    public Integer call() {
      Config config = installation.config();
      Predicate<DeadLetter> chosen = choice.in(config.cluster().topics());
      Replay.Outcome outcome = Replay.run(installation.cluster(config), chosen, dryRun);
      spec.commandLine()
          .getOut()
          .printf(
              "%s %s. Skipped %s already replayed, and %s whose value was empty or too large to keep.%n",
              dryRun ? "Would replay" : "Replayed",
              outcome.sent(),
              outcome.alreadySent(),
              outcome.incomplete());
      return Exit.FINE;
    }
  }
}
