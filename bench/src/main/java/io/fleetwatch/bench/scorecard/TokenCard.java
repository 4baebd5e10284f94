package io.fleetwatch.bench.scorecard;

import static io.fleetwatch.bench.scorecard.Scorecard.line;
import static io.fleetwatch.bench.scorecard.Scorecard.word;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.simulator.sampling.LogitSource;
import io.fleetwatch.simulator.sampling.RecordedLogits;
import io.fleetwatch.simulator.sampling.ReplyFormat;
import io.fleetwatch.simulator.sampling.SyntheticLogits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How the token rules did on healthy servers, with made-up and trained logits, and on leaks. */
record TokenCard(List<HealthyTokens> madeUp, List<HealthyTokens> trained, List<LeakScore> leaks)
    implements Card {
  /** One healthy token in this many is the trained model's, which are slower to sample. */
  private static final int TRAINED_EVERY = 10;

  private static final int MOST_ACCUSATIONS_SHOWN = 5;

  static final class Size {
    @Option(names = "--healthy-tokens", description = "Healthy tokens to judge.")
    long tokens = 100_000_000;

    @Option(names = "--leak-incidents", description = "Incidents to play of each token leak.")
    int incidents = 20;

    @Option(names = "--trained-logits", description = "What bench/trained_logits.py recorded.")
    Path logits =
        Path.of(System.getProperty("fleetwatch.root", "."), "testdata", "trained-logits.json.gz");
  }

  static TokenCard play(long seed, Size size) throws IOException {
    RecordedLogits recorded = RecordedLogits.read(size.logits);
    List<LeakScore> leaks = new ArrayList<>();
    for (TokenLeak leak : size.incidents > 0 ? List.of(TokenLeak.values()) : List.<TokenLeak>of()) {
      leaks.add(LeakScore.play(leak, recorded, seed, size.incidents));
    }
    long trained = size.tokens / TRAINED_EVERY;
    return new TokenCard(
        healthy(SyntheticLogits::new, seed, size.tokens - trained),
        healthy(recorded::from, seed + ReplyFormat.values().length, trained),
        leaks);
  }

  private static List<HealthyTokens> healthy(
      LongFunction<LogitSource> logits, long firstSeed, long tokens) {
    List<ReplyFormat> formats = List.of(ReplyFormat.values());
    long each = (tokens + formats.size() - 1) / formats.size();
    return formats.parallelStream()
        .map(
            format -> {
              long seed = firstSeed + formats.indexOf(format);
              return HealthyTokens.play(format, logits.apply(~seed), seed, each);
            })
        .toList();
  }

  @Override
  public boolean meetsTargets() {
    return accusations().isEmpty()
        && leaks.stream().allMatch(score -> score.leak().isBlindSpot() || score.isAlwaysPaged());
  }

  @Override
  public String text() {
    StringBuilder text = new StringBuilder("Tokens\n\n");
    String row = "%-32s %12s %12s %8s %8s";
    text.append(line(row, "healthy", "made up", "trained", "judged", "accused"));
    for (int i = 0; i < madeUp.size(); i++) {
      text.append(
          healthyLine(
              row,
              word(madeUp.get(i).format()),
              madeUp.subList(i, i + 1),
              trained.subList(i, i + 1)));
    }
    text.append(healthyLine(row, "all", madeUp, trained));
    accusations().stream()
        .limit(MOST_ACCUSATIONS_SHOWN)
        .forEach(accusation -> text.append(line("Accused: %s", accusation)));
    row = "%-32s %15s %7s %21s %7s  %s";
    text.append(
        line("%n" + row, "leak", "requests caught", "paged", "median tokens to page", "most", ""));
    for (LeakScore score : leaks) {
      text.append(
          line(
              row,
              word(score.leak()),
              percent(score.caught()),
              score.tokensToPage().size() + "/" + score.incidents(),
              number(score.tokensToPage(0.5)),
              number(score.tokensToPage(1)),
              score.leak().isBlindSpot() ? "blind spot" : ""));
    }
    return text.append(
            line(
                "%nTargets (no false accusation; each leak but the blind spots always paged within %,d tokens): %s",
                LeakScore.MOST_REQUESTS * LeakScore.REPLY_TOKENS,
                meetsTargets() ? "met" : "MISSED"))
        .toString();
  }

  @Override
  public JsonNode json() {
    ObjectNode root = JsonNodeFactory.instance.objectNode().put("met", meetsTargets());
    root.put("healthy_tokens", tokens(madeUp) + tokens(trained))
        .put("trained_tokens", tokens(trained));
    accusations().forEach(root.putArray("false_accusations")::add);
    putHealthy(root.putObject("made_up"), madeUp);
    putHealthy(root.putObject("trained"), trained);
    ObjectNode scores = root.putObject("leaks");
    for (LeakScore score : leaks) {
      scores
          .putObject(word(score.leak()))
          .put("blind_spot", score.leak().isBlindSpot())
          .put("caught_share", score.caught())
          .put("incidents", score.incidents())
          .put("paged", score.tokensToPage().size())
          .put("median_tokens_to_page", score.tokensToPage(0.5))
          .put("most_tokens_to_page", score.tokensToPage(1));
    }
    return root;
  }

  private List<String> accusations() {
    return Stream.concat(madeUp.stream(), trained.stream())
        .flatMap(
            server -> server.accusations().stream().map(what -> word(server.format()) + " " + what))
        .toList();
  }

  private static void putHealthy(ObjectNode to, List<HealthyTokens> servers) {
    for (HealthyTokens server : servers) {
      to.putObject(word(server.format()))
          .put("tokens", server.tokens())
          .put("judged", server.judged())
          .put("accusations", server.accusations().size());
    }
  }

  private static String healthyLine(
      String row, String name, List<HealthyTokens> madeUp, List<HealthyTokens> trained) {
    List<HealthyTokens> both = Stream.concat(madeUp.stream(), trained.stream()).toList();
    double judged = (double) both.stream().mapToLong(HealthyTokens::judged).sum();
    int accused = both.stream().mapToInt(server -> server.accusations().size()).sum();
    return line(
        row,
        name,
        number(tokens(madeUp)),
        number(tokens(trained)),
        tokens(both) == 0 ? "" : percent(judged / tokens(both)),
        accused);
  }

  private static long tokens(List<HealthyTokens> servers) {
    return servers.stream().mapToLong(HealthyTokens::tokens).sum();
  }

  private static String number(@Nullable Number count) {
    return count == null ? "" : String.format(Locale.ROOT, "%,d", count.longValue());
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }
}
