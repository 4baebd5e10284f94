package io.fleetwatch.bench.scorecard;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.simulator.sampling.Generation;
import io.fleetwatch.simulator.sampling.RecordedLogits;
import io.fleetwatch.simulator.sampling.ReferenceSampler;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How soon one leak is found, on a replica where every request has it.
 *
 * @param caught the share of requests with a violation of their own
 * @param tokensToPage for each incident that was paged, in rising order
 */
record LeakScore(TokenLeak leak, double caught, int incidents, List<Integer> tokensToPage) {
  static final int REPLY_TOKENS = 100;
  static final int MOST_REQUESTS = 200;

  private static final int REQUESTS_PER_INCIDENT = 25;

  static LeakScore play(TokenLeak leak, RecordedLogits logits, long seed, int incidents)
      throws IOException {
    int caught = 0;
    List<Integer> tokensToPage = new ArrayList<>();
    for (int incident = 0; incident < incidents; incident++) {
      try (AuditPlayback audit = new AuditPlayback()) {

        SampledServer server =
            new SampledServer(
                "leaking", leak.format, logits.from(seed + incident), seed + incident);
        SequenceJudge judge = new SequenceJudge();
        for (int i = 0; i < REQUESTS_PER_INCIDENT; i++) {
          caught +=
              request(leak, server, i, audit.now()).stream()
                          .mapToInt(batch -> judge.judge(batch).violations().size())
                          .sum()
                      > 0
                  ? 1
                  : 0;
        }
        for (int i = 1; i <= MOST_REQUESTS; i++) {
          if (audit.pages(request(leak, server, i, audit.now()))) {
            tokensToPage.add(i * REPLY_TOKENS);
            break;
          }
        }
      }
    }
    return new LeakScore(
        leak,
        (double) caught / (incidents * REQUESTS_PER_INCIDENT),
        incidents,
        tokensToPage.stream().sorted().toList());
  }

  boolean isAlwaysPaged() {
    return tokensToPage.size() == incidents;
  }

  /** Over all incidents, so it is unknown if too many of them were never paged. */
  @Nullable Integer tokensToPage(double quantile) {
    int rank = (int) Math.ceil(quantile * incidents) - 1;
    return rank < tokensToPage.size() ? tokensToPage.get(rank) : null;
  }

  private static List<TokenBatch> request(
      TokenLeak leak, SampledServer server, int number, Instant time) {
    Generation generation = leak.generate(server.sampler(), REPLY_TOKENS);
    return server.records(
        "a", leak.asked, generation, ReferenceSampler.MAX_LISTED, number % 2 == 0, time);
  }
}
