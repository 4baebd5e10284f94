package io.fleetwatch.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckCommandTest {
  private static final String CLEAN = exchange("", entry("The", -1));
  private static final String LEAK = exchange("", entry("The", -1) + "," + entry(" sun", -3.5));

  @ParameterizedTest
  @ValueSource(strings = {"captured.jsonl", "synthetic.jsonl", "mixed-load.jsonl.gz"})
  void recordedExchangesGetTheirKnownVerdicts(String name) throws IOException {
    Path file = Path.of("../testdata/exchanges", name);
    List<JsonNode> recorded;
    try (InputStream raw = Files.newInputStream(file)) {
      InputStream in = name.endsWith(".gz") ? new GZIPInputStream(raw) : raw;
      recorded = new String(in.readAllBytes(), UTF_8).lines().map(Http::parse).toList();
    }

    Cli check = Cli.run("check", "--json", file);

    assertThat(check.code()).isEqualTo(1);
    assertThat(check.err()).isEmpty();
    assertThat(check.jsonLines()).zipSatisfy(recorded, CheckCommandTest::assertExpected);
  }

  @Test
  void aBatchJobsFilesArePairedAndNeitherPassesAlone() {
    Path batch = Path.of("../testdata/field/tokens/batch");
    Path input = batch.resolve("batch_input.jsonl");
    Path output = batch.resolve("batch_output.jsonl");

    for (Cli both :
        List.of(Cli.run("check", input, output), Cli.run("check", batch.resolve("joined.jsonl")))) {
      assertThat(both.err()).isEmpty();
      assertThat(both.out()).contains(": r2: 1 violation in 2 tokens", "2 exchanges, 4 tokens");
    }
    assertThat(Cli.run("check", input).code()).isEqualTo(2);
    assertThat(Cli.run("check", output).err()).contains("line 2: no input line has its custom_id");
    assertThat(Reading.of(List.of(batch)).exchangeFiles()).contains(input, output);
  }

  @Test
  void jsonHasALineForEachExchange() {
    assertThat(check(LEAK, "--json").out().strip())
        .isEqualTo(
            """
            {"id":"a","tokens":2,"clean":1,"unverifiable":0,"sampled":0,"unreported":0,\
            "sampled_unreported":0,"judged":2,"judged_share":1.0,\
            "reasons":{},"violations":[{"kind":"greedy","choice":0,"position":1,"token":" sun",\
            "logprob":-3.5,"best_token":" sea","best_logprob":-1.0,"gap":2.5}]}""");
  }

  @Test
  void theReportDoesNotPassAPlaceholderOffAsAGap() {
    assertThat(Cli.run("check", "../testdata/exchanges/synthetic.jsonl").out())
        .contains("(too unlikely to be given a value) is below")
        .doesNotContain("e+04");
  }

  @Test
  void theReportShowsEachViolationInContext() {
    assertThat(check(CLEAN + LEAK).out())
        .containsSubsequence(
            "line 2: a: 1 violation in 2 tokens",
            "greedy at choice 0, position 1: after \"The\", \" sun\" (-3.50) is 2.50 below \" sea\"",
            "2 exchanges, 3 tokens",
            "Coverage: 100.0%",
            "Found 1 violation in 1 exchange.",
            "No defaults are declared");
  }

  @Test
  void aModelCannotDriveTheTerminal() {
    String hostile = exchange("", entry("\\u001b[2J\\u009b\\u202e", -3.5));

    assertThat(check(hostile).out() + check(hostile, "--json").out())
        .contains("[2J")
        .doesNotContain("\u001b", "\u009b", "\u202e");
  }

  @Test
  void aFindingOutranksBadInputWhichOutranksTheRest() {
    assertThat(check(CLEAN).code()).isZero();
    assertThat(check("oops\n" + LEAK).code()).isEqualTo(1);
    assertThat(check(CLEAN + "oops\n").code()).isEqualTo(2);
    assertThat(check(exchange("'presence_penalty':1,", entry("a", -3))).code()).isEqualTo(3);
    assertThat(check("").code()).isEqualTo(3);
  }

  @Test
  void whatCannotBeReadIsNamedAndTheRestIsKept() {
    Cli check = check(CLEAN + "{\"request\":secret}\n" + CLEAN, "--json", "missing.jsonl");

    assertThat(check.jsonLines()).hasSize(2);
    assertThat(check.err())
        .contains("missing.jsonl: there is no such file", "line 2: not valid JSON")
        .doesNotContain("secret");
  }

  @Test
  void anEngineAppliesToExchangesThatNameNone() {
    String named = LEAK.replace("{\"id\"", "{\"engine\":\"vllm\",\"id\"");

    assertThat(check(LEAK, "--engine", "ollama").code()).isEqualTo(3);
    assertThat(check(named, "--engine", "ollama").code()).isEqualTo(1);
    assertThat(check(LEAK, "--engine", "vlm").err()).contains("use one of vllm");
  }

  @Test
  void aConfiguredDeploymentLendsItsProfile() {
    String yaml =
        """
        deployments:
          - {name: penalised, engine: vllm, defaults: {repetition_penalty: 1.10}}
          - {name: tagged, defaults: {}, harmless: [tenant], token_text: none}
        """;
    String config = "--config=" + Scratch.file("fleetwatch.yaml", yaml);
    String tagged = exchange("'tenant':7,", entry(" sun", -3.5));

    assertThat(check(LEAK, config, "--deployment=penalised").out()).contains("2 penalty:");
    assertThat(check(tagged, config).out()).contains("1 unknown_field:tenant:");
    assertThat(check(tagged, config, "--deployment=tagged").out())
        .contains("Found 1 violation")
        .doesNotContain("sun", "No defaults");
  }

  @Test
  void aWrongProfileIsRefusedWithEveryProblem() {
    String yaml =
        """
        deployments:
          - {name: a, engine: vlm, logprobs: cooked, defaults: {repetiton_penalty: 1.1, top_k: all}}
        """;

    Cli check = check(CLEAN, "--config=" + Scratch.file("fleetwatch.yaml", yaml));

    assertThat(check.code()).isEqualTo(2);
    assertThat(check.err())
        .contains(
            "engine: must be one of vllm",
            "logprobs: must be one of raw",
            "did you mean repetition_penalty?",
            "defaults.top_k: must be a number");
  }

  private static void assertExpected(JsonNode got, JsonNode exchange) {
    JsonNode expect = exchange.path("expect");
    List<String> greedy = new ArrayList<>();
    Set<String> otherKinds = new TreeSet<>();
    for (JsonNode violation : got.path("violations")) {
      if (violation.path("kind").asText().equals("greedy")) {
        greedy.add("[" + violation.path("choice") + "," + violation.path("position") + "]");
      } else {
        otherKinds.add(violation.path("kind").toString());
      }
    }
    String id = exchange.path("id").asText();
    int tokens = got.path("tokens").asInt();
    assertThat(got.path("id").asText()).isEqualTo(id);
    assertThat(greedy).as(id).isEqualTo(texts(expect.path("greedy_violations")));
    assertThat(otherKinds).as(id).containsExactlyElementsOf(texts(expect.path("other_kinds")));
    assertThat(tokens).as(id).isEqualTo(expect.path("tokens").asInt());
    assertThat(got.path("clean").asInt())
        .as(id)
        .isBetween(
            expect.path("clean_at_least").asInt(), expect.path("clean_at_most").asInt(tokens));
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::toString).toList();
  }

  private static Cli check(String content, String... options) {
    List<Object> args = new ArrayList<>(List.of("check"));
    args.addAll(List.of(options));
    args.add(Scratch.file("exchanges.jsonl", content));
    return Cli.run(args.toArray());
  }

  private static String entry(String token, double logprob) {
    return "{'token':'%s','logprob':%s,'top_logprobs':[{'token':' sea','logprob':-1}]}"
        .formatted(token, logprob);
  }

  private static String exchange(String fields, String entries) {
    return "{'id':'a','request':{%s'temperature':0},'response':{'choices':[{'logprobs':{'content':[%s]}}]}}\n"
        .formatted(fields, entries)
        .replace('\'', '"');
  }
}
