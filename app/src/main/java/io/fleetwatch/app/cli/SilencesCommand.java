package io.fleetwatch.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.Terminal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "silences", description = "Keeps alerts from their receivers for a while.")
final class SilencesCommand {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Command(name = "add", description = "Silences the alerts that have all the given values.")
  int add(
      @Mixin ServiceOptions service,
      @Option(
              names = "--for",
              required = true,
              paramLabel = "DURATION",
              description = "How long, such as 2h. At most 30d.")
          String length,
      @Option(
              names = "--reason",
              required = true,
              paramLabel = "TEXT",
              description = "Why, for whoever is on call next.")
          String reason,
      @Parameters(
              arity = "1..*",
              paramLabel = "NAME=VALUE",
              description =
                  "An alert's kind or label, such as kind=fleet_at_maximum or resource=llm/chat.")
          Map<String, String> match)
      throws IOException {
    ObjectNode body =
        JsonNodeFactory.instance.objectNode().put("for", length).put("reason", reason);
    match.forEach(body.putObject("match")::put);
    return post(service, "silences", body);
  }

  @Command(name = "list", description = "Prints the silences that are in force.")
  int list(@Mixin ServiceOptions service) throws IOException {
    List<JsonNode> silences = service.client(Duration.ZERO).list("silences", Map.of("since", "0s"));
    silences.forEach(this::print);
    if (silences.isEmpty()) {
      spec.commandLine().getErr().println("No silence is in force.");
    }
    return Exit.FINE;
  }

  @Command(name = "end", description = "Ends a silence now.")
  int end(
      @Mixin ServiceOptions service,
      @Parameters(paramLabel = "ID", description = "As `silences list` prints it.") String id)
      throws IOException {
    return post(service, "silences/end", JsonNodeFactory.instance.objectNode().put("id", id));
  }

  /** With no patience, since a second try could add the silence twice. */
  private int post(ServiceOptions service, String route, JsonNode body) throws IOException {
    print(service.client(Duration.ZERO).post(route, body.toString().getBytes(UTF_8)));
    return Exit.FINE;
  }

  private void print(JsonNode silence) {
    String match =
        silence
            .path("match")
            .propertyStream()
            .map(entry -> entry.getKey() + "=" + entry.getValue().asText())
            .collect(joining(" "));
    spec.commandLine()
        .getOut()
        .println(
            Terminal.text(
                "%s  until %s  %s  %s"
                    .formatted(
                        silence.path("id").asText(),
                        silence.path("ends_at").asText(),
                        match,
                        silence.path("reason").asText())));
  }
}
