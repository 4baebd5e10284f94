package io.fleetwatch.app.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "tail",
    description = "Prints a topic's committed records as JSON Lines, with token columns unpacked.")
final class TailCommand implements Callable<Integer> {
  /** In a class of its own, so that other commands don't pay for it at start-up. */
  private static final class Rows {
    static final ObjectMapper JSON =
        new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
  }

  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private InstallationOptions installation = new InstallationOptions();

  @Parameters(paramLabel = "TOPIC", description = "With or without its prefix, such as `alerts`.")
  private String name = "";

  @Option(
      names = {"-f", "--follow"},
      description = "Keep printing new records, rather than stop at the end.")
  private boolean follow;

  @Option(
      names = "--since",
      paramLabel = "DURATION",
      description = "Only records this recent, such as 10m.")
  private @Nullable Duration since;

  @Override
  public Integer call() {
    Config config = installation.config();
    Topic<?> topic =
        config
            .cluster()
            .topics()
            .find(name)
            .orElseThrow(
                () ->
                    new UserError(
                        "There is no topic " + name + ". Choose from " + Topics.ALL + "."));
    Cluster cluster = installation.cluster(config);
    PrintWriter out = spec.commandLine().getOut();
    try (Follower follower = new Follower(cluster, "tail")) {
      follower.on(
          topic,
          since == null ? Instant.EPOCH : Instant.now().minus(since),
          entry -> {
            out.println(Terminal.json(line(entry)));
            if (out.checkError()) {
              follower.close(); // The reader, such as `head`, has gone.
            }
          });
      follower.readToEnd();
      if (follow) {
        follower.readUntilClosed();
      }
    }
    return Exit.FINE;
  }

  private static ObjectNode line(CommittedRecord<?> entry) {
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("key", entry.key())
            .put("partition", entry.partition())
            .put("offset", entry.offset())
            .put("received", entry.received().toString());
    return line.set("value", entry.value() == null ? null : value(entry.value()));
  }

  /** A token record's columns are shown as rows, unless they are too malformed to unpack. */
  private static ObjectNode value(SpecificRecord value) {
    ObjectNode json = RecordJson.of(value);
    if (value instanceof TokenBatch batch && TokenColumns.fault(batch).isEmpty()) {
      json.remove(List.of("logprobs", "lists", "alternatives", "texts"));
      json.set("tokens", Rows.JSON.valueToTree(TokenColumns.unpack(batch)));
    }
    return json;
  }
}
