package io.fleetwatch.bench.scorecard;

import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.simulator.sampling.Generation;
import io.fleetwatch.simulator.sampling.LogitSource;
import io.fleetwatch.simulator.sampling.ReferenceSampler;
import io.fleetwatch.simulator.sampling.ReplyFormat;
import io.fleetwatch.simulator.sampling.SamplerSettings;
import io.fleetwatch.streams.tokens.Judgement;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The verdicts on a server that samples exactly as it is asked to.
 *
 * @param accusations each violation and each hot replica, in words
 */
record HealthyTokens(ReplyFormat format, long tokens, long judged, List<String> accusations) {
  private static final int LONGEST_REPLY = 1000;

  static HealthyTokens play(ReplyFormat format, LogitSource logits, long seed, long tokens) {
    SplittableRandom random = new SplittableRandom(seed);
    SampledServer server = new SampledServer("healthy", format, logits, random.nextLong());
    SequenceJudge judge = new SequenceJudge();
    TokenCounts counts = VerdictSums.none();
    List<String> accusations = new ArrayList<>();
    while (VerdictSums.generated(counts) < tokens) {
      SamplerSettings settings = SamplerSettings.any(random);
      Generation generation =
          server.sampler().generate(settings, 1 + random.nextInt(LONGEST_REPLY));
      int listed = 1 + random.nextInt(ReferenceSampler.MAX_LISTED);
      for (TokenBatch batch :
          server.records(
              replica(settings),
              settings,
              generation,
              listed,
              random.nextBoolean(),
              Instant.EPOCH)) {
        Judgement judgement = judge.judge(batch);
        judgement.addTo(counts);
        judgement.violations().forEach(violation -> accusations.add(violation + " " + settings));
        if (judgement.replicaRunsHot()) {
          accusations.add(Judgement.HOT_REPLICA + " " + batch.getReplica());
        }
      }
    }
    return new HealthyTokens(
        format, VerdictSums.generated(counts), VerdictSums.judged(counts), accusations);
  }

  /** Truncated draws are cold, and on the same replica would hide a bias in the others' sum. */
  private static String replica(SamplerSettings settings) {
    boolean truncated = settings.topK() > 0 || settings.topP() < 1 || settings.minP() > 0;
    return settings.temperature() + (truncated ? "-truncated" : "");
  }
}
