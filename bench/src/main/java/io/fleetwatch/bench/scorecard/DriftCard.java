package io.fleetwatch.bench.scorecard;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.AnswerStep;
import io.fleetwatch.schemas.drift.FixedAnswer;
import io.fleetwatch.streams.drift.Drift;
import io.fleetwatch.streams.drift.Drift.Finding;
import io.fleetwatch.streams.drift.DriftRule;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import picocli.CommandLine.Option;

/**
 * How the comparison of releases does on GPT-2's recorded answers. A recording is a few passes over
 * the prompts, each under another batching. A comparison draws, for each prompt, four different
 * passes.
 */
record DriftCard(List<Row> rows, int tokens) implements Card {
  private static final int MOST_TOKENS = 300;
  private static final double LEAST_CAUGHT = 0.99;
  private static final double USUAL = DriftRule.DEFAULT_LEAST_EFFECT;

  enum Target {
    NEVER_DIFFERENT,
    DIFFERENT,
    NONE
  }

  record Case(String saved, String now, double leastEffect, Target target) {}

  private static final List<Case> CASES =
      List.of(
          new Case("bf16", "bf16", USUAL, Target.NEVER_DIFFERENT),
          new Case("fp32", "bf16", USUAL, Target.NEVER_DIFFERENT),
          new Case("bf16", "bf16_4_bit", USUAL, Target.DIFFERENT),
          new Case("bf16", "bf16_longer_template", USUAL, Target.DIFFERENT),
          new Case("bf16", "bf16_reworded_template", USUAL, Target.DIFFERENT),
          new Case("bf16", "bf16_other_weights", USUAL, Target.DIFFERENT),
          new Case("bf16", "bf16_8_bit", USUAL, Target.NONE),
          new Case("bf16", "bf16_8_bit", 0.01, Target.NONE),
          new Case("fp32", "fp32", 0.01, Target.NEVER_DIFFERENT),
          new Case("fp32", "fp32_8_bit", USUAL, Target.NONE),
          new Case("fp32", "fp32_8_bit", 0.01, Target.NONE));

  static final class Size {
    @Option(names = "--drift-comparisons", description = "Comparisons of each pair of releases.")
    int comparisons = 1000;
  }

  record Row(Case compared, List<Drift> results) {
    long count(Finding finding) {
      return results.stream().filter(drift -> drift.finding() == finding).count();
    }

    long unknown() {
      return results.size() - count(Finding.SAME) - count(Finding.DIFFERENT);
    }

    double mean(ToDoubleFunction<Drift> value) {
      return results.stream().mapToDouble(value).average().orElse(0);
    }

    Map<String, Long> causes() {
      return results.stream()
          .map(Drift::cause)
          .filter(Objects::nonNull)
          .collect(Collectors.groupingBy(Drift.Cause::word, TreeMap::new, Collectors.counting()));
    }

    /** A rule that never decides would never be wrong, so honest servers must also pass. */
    boolean meetsTarget() {
      return switch (compared.target) {
        case NEVER_DIFFERENT ->
            count(Finding.DIFFERENT) == 0 && count(Finding.SAME) >= LEAST_CAUGHT * results.size();
        case DIFFERENT -> count(Finding.DIFFERENT) >= LEAST_CAUGHT * results.size();
        case NONE -> true;
      };
    }
  }

  static DriftCard play(long seed, Size size) {
    Map<String, List<List<FixedAnswer>>> passes = recording();
    List<Row> rows = new ArrayList<>();
    for (Case compared : CASES) {
      List<Drift> results = new ArrayList<>();
      for (int n = 0; n < size.comparisons; n++) {
        results.add(compare(compared, passes, new Random(seed + n)));
      }
      rows.add(new Row(compared, results));
    }
    int onePass =
        Objects.requireNonNull(passes.get("bf16")).get(0).stream()
            .mapToInt(answer -> answer.getSteps().size())
            .sum();
    return new DriftCard(rows, 2 * onePass);
  }

  @Override
  public boolean meetsTargets() {
    return tokens <= MOST_TOKENS && rows.stream().allMatch(Row::meetsTarget);
  }

  @Override
  public String text() {
    StringBuilder text =
        new StringBuilder("Drift, on GPT-2, from %s tokens of each server\n\n".formatted(tokens));
    text.append(
        "saved  now                     least effect  same  different  unknown  distance  noise  resolution  causes\n");
    for (Row row : rows) {
      text.append(
          String.format(
              Locale.ROOT,
              "%-6s %-23s %12s %5d %10d %8d %9.3f %6.3f %11.3f  %s%n",
              row.compared.saved,
              row.compared.now,
              row.compared.leastEffect,
              row.count(Finding.SAME),
              row.count(Finding.DIFFERENT),
              row.unknown(),
              row.mean(Drift::distance),
              row.mean(Drift::noise),
              row.mean(Drift::resolution),
              row.causes()));
    }
    return text.append(
            "%nTargets (no false drift, and 99%% passed, for the same weights; 99%% caught within %s tokens for 4 bits, a template or other weights): %s%n"
                .formatted(MOST_TOKENS, meetsTargets() ? "met" : "MISSED"))
        .toString();
  }

  @Override
  public JsonNode json() {
    ObjectNode root =
        JsonNodeFactory.instance.objectNode().put("met", meetsTargets()).put("tokens", tokens);
    for (Row row : rows) {
      ObjectNode node =
          root.withArray("comparisons")
              .addObject()
              .put("saved", row.compared.saved)
              .put("now", row.compared.now)
              .put("least_effect", row.compared.leastEffect)
              .put("same", row.count(Finding.SAME))
              .put("different", row.count(Finding.DIFFERENT))
              .put("unknown", row.unknown())
              .put("distance", row.mean(Drift::distance))
              .put("noise", row.mean(Drift::noise))
              .put("resolution", row.mean(Drift::resolution));
      row.causes().forEach(node.putObject("causes")::put);
    }
    return root;
  }

  private static Drift compare(
      Case compared, Map<String, List<List<FixedAnswer>>> passes, Random random) {
    List<List<FixedAnswer>> saved =
        new ArrayList<>(Objects.requireNonNull(passes.get(compared.saved)));
    List<List<FixedAnswer>> now =
        compared.now.equals(compared.saved)
            ? saved
            : new ArrayList<>(Objects.requireNonNull(passes.get(compared.now)));
    AnswerSheet before = sheet();
    AnswerSheet after = sheet();
    for (int prompt = 0; prompt < saved.get(0).size(); prompt++) {
      Collections.shuffle(saved, random);
      Collections.shuffle(now, random);
      for (int pass = 0; pass < 2; pass++) {
        before.getAnswers().add(saved.get(pass).get(prompt));
        after.getAnswers().add(now.get(now.size() - 1 - pass).get(prompt));
      }
    }
    return new DriftRule(compared.leastEffect).compare(before, after);
  }

  private static AnswerSheet sheet() {
    return new AnswerSheet(
        "gpt2", "recorded", null, null, "recorded", Instant.EPOCH, new ArrayList<>());
  }

  /** Each variant's passes. */
  private static Map<String, List<List<FixedAnswer>>> recording() {
    Map<String, List<List<FixedAnswer>>> passes = new HashMap<>();
    try (InputStream in =
        new GZIPInputStream(
            Objects.requireNonNull(DriftCard.class.getResourceAsStream("gpt2-answers.jsonl.gz")))) {
      for (JsonNode pass :
          new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(in).readAll()) {
        List<FixedAnswer> answers = new ArrayList<>();
        for (JsonNode answer : pass.path("answers")) {
          answers.add(
              new FixedAnswer(
                  answers.size(),
                  answer.path("prompt_tokens").intValue(),
                  answer.path("steps").valueStream().map(DriftCard::step).toList()));
        }
        passes
            .computeIfAbsent(pass.path("variant").asText(), variant -> new ArrayList<>())
            .add(answers);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return passes;
  }

  private static AnswerStep step(JsonNode step) {
    List<Integer> listed = step.path(0).valueStream().map(JsonNode::intValue).toList();
    return new AnswerStep(
        listed.get(0), listed, step.path(1).valueStream().map(JsonNode::floatValue).toList());
  }
}
