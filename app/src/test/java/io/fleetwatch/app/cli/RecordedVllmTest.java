package io.fleetwatch.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recordings of vLLM 0.35.0, which {@code producers/vllm/real/record.py} makes. */
class RecordedVllmTest {
  private static final int TOKENS_EACH = 24;

  @Test
  void thePackagesPostsFromAHealthyServerAreJudgedAndNotAccused() {
    List<JsonNode> exchanges = check("collected-healthy", 0);

    assertThat(exchanges).hasSize(37);
    assertThat(sum(exchanges, "tokens")).isEqualTo(37 * TOKENS_EACH);
    assertThat(sum(exchanges, "judged")).isGreaterThan(37 * TOKENS_EACH * 9 / 10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"collected-temperature-leak", "collected-penalty-leak"})
  void bothRequestsOfEachSwappedPairAreAccused(String name) {
    assertThat(check(name, 1))
        .hasSize(6)
        .allSatisfy(exchange -> assertThat(exchange.get("violations")).isNotEmpty());
  }

  @Test
  void everyTokenOnEveryRouteIsCountedAndNoneAccused() {
    assertThat(check("http", 0))
        .hasSize(74)
        .allSatisfy(
            exchange ->
                assertThat(sum(List.of(exchange), "tokens", "unreported", "sampled_unreported"))
                    .as(exchange.toString())
                    .isEqualTo(
                        TOKENS_EACH
                            * (exchange.get("id").asText().matches("chat-n(-stream)?") ? 2 : 1)));
  }

  private static List<JsonNode> check(String name, int exitCode) {
    Cli check = Cli.run("check", "--json", Path.of("../testdata/vllm", name + ".jsonl.gz"));
    assertThat(check.err()).isEmpty();
    assertThat(check.code()).as(check.out()).isEqualTo(exitCode);
    return check.jsonLines();
  }

  private static int sum(List<JsonNode> exchanges, String... members) {
    return exchanges.stream()
        .flatMap(exchange -> Stream.of(members).map(exchange::get))
        .mapToInt(JsonNode::asInt)
        .sum();
  }
}
