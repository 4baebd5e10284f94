package io.fleetwatch.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.production.Sample;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.DeadLetterTotal;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class TailCommandTest {
  private static Pipeline pipeline;

  @BeforeAll
  static void start() {
    pipeline = Pipeline.start("", Role.NOTIFY);
  }

  @AfterAll
  static void stop() {
    pipeline.close();
  }

  @Test
  void printsRecordsAsPlainJsonThatCannotDriveATerminal() {
    String name = "a\u009b2J";
    pipeline.send(
        Topics.DEAD_LETTER_TOTALS, new DeadLetterTotal(name, Map.of("late", 2L), Instant.EPOCH));

    Cli tail = Cli.run("tail", "dead-letter-totals", "--config", pipeline.configFile());

    assertThat(tail.code()).as(tail.err()).isZero();
    assertThat(tail.out()).doesNotContain(name);
    assertThat(tail.jsonLines())
        .map(line -> line.get("value"))
        .map(JsonNode::toString)
        .containsExactly(
            Http.parse(
                    "{\"topic\":\"a\\u009b2J\",\"reasons\":{\"late\":2},\"last_seen\":\"1970-01-01T00:00:00Z\"}")
                .toString());
  }

  @Test
  void unpacksTokenColumns() {
    pipeline.send(Topics.TOKENS, Sample.tokens("e", "r", Origin.TAP, 2, Set.of(1)));

    Cli tail = Cli.run("tail", "tokens", "--config", pipeline.configFile());

    assertThat(tail.jsonLines().get(0).at("/value/tokens/1"))
        .hasToString(
            "{\"position\":1,\"logprob\":-2.0,\"alternatives\":[-0.25,-2.0],\"blind\":false,\"token\":null,\"best_token\":null}");
  }

  @Test
  void listsTheTopicsWhenGivenAnother() {
    Cli tail = Cli.run("tail", "alarms", "--config", pipeline.configFile());

    assertThat(tail.code()).isEqualTo(2);
    assertThat(tail.err()).contains("There is no topic alarms", "alerts");
  }

  @Test
  void saysSoWhenNoServeHoldsTheDataFolder() {
    Cli tail = Cli.run("tail", "alerts", "--data", Scratch.folder());

    assertThat(tail.code()).isEqualTo(2);
    assertThat(tail.err()).contains("No `fleetwatch serve` is running");
  }
}
