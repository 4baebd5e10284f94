package io.fleetwatch.app.cli;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules beyond plain greedy requests, on inputs from the field. */
class CheckRulesTest {
  @ParameterizedTest
  @CsvSource({
    "lost-allowed-mask, allowed_token_ids",
    "chosen-ids-list, greedy",
    "padded-list, ''",
    "renormalised-top-p, ''"
  })
  void smallCasesHaveExactlyTheseViolations(String name, String kinds) {
    assertThat(String.join(" ", kinds(field(name + ".jsonl")))).isEqualTo(kinds);
  }

  @ParameterizedTest
  @CsvSource({"padded-list, 1, 2, 0", "chosen-ids-list, 0, 1, 0", "renormalised-top-p, 0, 0, 1"})
  void aListThatIsNotTheTopClearsOnlyAboveOneHalf(
      String name, int clean, int unverifiable, int sampled) {
    List<JsonNode> answers = field(name + ".jsonl");

    assertThat(
            List.of(sum(answers, "clean"), sum(answers, "unverifiable"), sum(answers, "sampled")))
        .containsExactly(clean, unverifiable, sampled);
  }

  @ParameterizedTest
  @CsvSource({
    "cold-runs-hot, 3, hot top_p min_p",
    "degenerate, 2, degenerate",
    "newer-vllm-fields, 4, greedy",
    "penalty-at-first-token, 1, greedy"
  })
  void everyExchangeIsAccused(String name, int exchanges, String kinds) {
    List<JsonNode> answers = field(name + ".jsonl");

    assertThat(accused(answers)).hasSize(exchanges);
    assertThat(kinds(answers)).isSubsetOf(kinds.split(" "));
  }

  @Test
  void penalisedAndSampledRequestsAreAccusedOnlyWhenTheyRanWithOtherSettings() {
    Map<String, List<JsonNode>> groups =
        field("sampler.jsonl.gz").stream()
            .collect(groupingBy(answer -> answer.path("id").asText().replaceAll("/.*", "")));

    assertThat(groups)
        .hasSize(18)
        .allSatisfy(
            (name, group) -> {
              if (name.startsWith("ok-")) {
                assertThat(accused(group)).isEmpty();
              } else {
                assertThat(accused(group).size())
                    .as(name)
                    .isGreaterThanOrEqualTo(group.size() * 7 / 10);
              }
            });
    Map.of("ok-presence", 0.95, "ok-frequency", 0.95, "ok-repetition", 0.6)
        .forEach(
            (name, least) ->
                assertThat(
                        (double) sum(groups.get(name), "clean") / sum(groups.get(name), "tokens"))
                    .as(name)
                    .isGreaterThanOrEqualTo(least));
  }

  @Test
  void aRealVllmIsAccusedOnlyWhereItsMasksLeaked() {
    List<JsonNode> healthy = field("vllm-healthy.jsonl.gz");

    assertThat(accused(healthy)).isEmpty();
    assertThat(sum(healthy, "clean")).isGreaterThan(200);
    assertThat(accused(field("vllm-mask-leak.jsonl.gz")))
        .containsExactlyInAnyOrder("r6 r16 r18 r24 r30 r36 r42 r48 r54 r60 r66 r72 r78".split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'temperature':1,'min_p':0.5 | min_p",
        "'temperature':0,'logit_bias':{'2':5} | greedy"
      })
  void gaudiIsNotHeldToSettingsThatItIgnores(String fields, String kind) {
    String best = "{'token':'token_id:1','logprob':-0.5}";
    String second = "{'token':'token_id:2','logprob':-3}";
    String emitted = kind.equals("greedy") ? best : second;
    Path file =
        file(
            "{'request':{%s},'response':{'choices':[{'logprobs':{'content':[%s,'top_logprobs':[%s,%s]}]}}]}}"
                .formatted(fields, emitted.replace("}", ""), best, second));

    assertThat(kinds(Cli.run("check", "--json", "--engine", "vllm", file).jsonLines()))
        .containsExactly(kind);
    assertThat(kinds(Cli.run("check", "--json", "--engine", "vllm-gaudi", file).jsonLines()))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    // Each reply takes id 1 twice, and the second time lists it at -1 beside a rival.
    "repetition_penalty, 1.05, 2, -0.5, greedy",
    "repetition_penalty, 1.05, 9, -0.5, ''",
    "presence_penalty, 1.5, 2, -0.5, greedy",
    "presence_penalty, 1.5, 2, -1.5, ''"
  })
  void aDeclaredPenaltyHidesNoLeakAndNeverAccuses(
      String penalty, double size, int rival, double rivalLogprob, String kinds) {
    String emitted = "{'token':'token_id:1','logprob':-1";
    String entry =
        emitted + ",'top_logprobs':[" + emitted + "},{'token':'token_id:%d','logprob':%s}]}";
    Path file =
        file(
            "{'defaults':{'%s':%s},'request':{'temperature':0},'response':{'prompt_token_ids':[9],'choices':[{'logprobs':{'content':[%s,%s]}}]}}"
                .formatted(
                    penalty, size, entry.formatted(3, -2), entry.formatted(rival, rivalLogprob)));

    assertThat(
            String.join(
                " ", kinds(Cli.run("check", "--json", "--engine", "vllm", file).jsonLines())))
        .isEqualTo(kinds);
  }

  @Test
  void aReplicaWhoseRepliesEndUnlikeItsPeersIsAWarning() {
    String exchange =
        "{'replica':'%s','request':{},'response':{'choices':[{'text':'x','finish_reason':'%s'}]}}\n";
    String pair = exchange.formatted("a", "stop") + exchange.formatted("b", "length");

    Cli check = Cli.run("check", file(pair.repeat(40)));

    assertThat(check.err())
        .contains("On b, 100% of replies stop at their length limit, against 0% on the others.")
        .doesNotContain("On a");
    assertThat(check.code()).isEqualTo(3);
  }

  private static Path file(String content) {
    return Scratch.file("exchanges.jsonl", content.replace('\'', '"'));
  }

  private static List<JsonNode> field(String name) {
    Cli check =
        Cli.run("check", "--json", "--engine", "vllm", Path.of("../testdata/field/tokens", name));
    assertThat(check.err()).isEmpty();
    return check.jsonLines();
  }

  private static List<String> accused(List<JsonNode> answers) {
    return answers.stream()
        .filter(answer -> !answer.path("violations").isEmpty())
        .map(answer -> answer.path("id").asText())
        .toList();
  }

  private static List<String> kinds(List<JsonNode> answers) {
    return answers.stream().flatMap(answer -> answer.findValuesAsText("kind").stream()).toList();
  }

  private static int sum(List<JsonNode> answers, String count) {
    return answers.stream().mapToInt(answer -> answer.path(count).asInt()).sum();
  }
}
