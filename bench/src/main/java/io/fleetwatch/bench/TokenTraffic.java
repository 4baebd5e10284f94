package io.fleetwatch.bench;

import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.SamplerOrder;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenShifts;
import io.fleetwatch.schemas.tokens.TokenText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * The records that taps before a fleet would publish: 4,096 interleaved requests on 128 replicas,
 * half of them greedy, of log-normal length, announced and cut into records where the tap does it.
 * One request in ten has a presence penalty and token ids, so its records carry replayed shifts.
 */
final class TokenTraffic {
  private static final int DEPLOYMENTS = 4;
  private static final int REPLICAS = 128;
  private static final int REQUESTS = 32 * REPLICAS;
  private static final int MILLIS_PER_TOKEN = 25;
  private static final int TOKENS_PER_FLUSH = 5000 / MILLIS_PER_TOKEN;
  private static final double MEDIAN_LENGTH = 200;
  private static final double LENGTH_SIGMA = 0.8;
  private static final int DISTINCT_LISTS = 1 << 16;
  private static final double TEMPERATURE = 0.8;
  private static final double PENALISED_SHARE = 0.1;
  private static final float PRESENCE_PENALTY = 0.5f;

  /** The chance that a listed token is one that the reply already has. */
  private static final double REPEATED_SHARE = 0.3;

  /**
   * A kind of traffic.
   *
   * @param bad the share of all tokens that are violations
   */
  record Scenario(String name, int alternatives, double bad) {}

  private final class Request {
    final int replica;
    final long start;
    final String id = new UUID(random.nextLong(), random.nextLong()).toString();
    final boolean greedy = random.nextBoolean();
    final boolean penalised = random.nextDouble() < PENALISED_SHARE;
    final int length = 1 + (int) (MEDIAN_LENGTH * Math.exp(LENGTH_SIGMA * random.nextGaussian()));
    int nextBad = greedy ? cleanRun() : Integer.MAX_VALUE;
    boolean suspected;
    int from;
    int to;

    Request(int replica, long start) {
      this.replica = replica;
      this.start = start;
    }

    /** When the tokens from {@code from} up to {@code to} are published. */
    long due() {
      return start + (long) to * MILLIS_PER_TOKEN;
    }

    void planNextRecord() {
      from = to;
      to = Math.min(length, from + TOKENS_PER_FLUSH);
      if (!suspected && nextBad < to) {
        to = nextBad + 1;
        suspected = true;
      }
    }
  }

  private final Scenario scenario;
  private final SplittableRandom random = new SplittableRandom(1);
  private final PriorityQueue<Request> requests =
      new PriorityQueue<>(Comparator.comparingLong(Request::due));
  private final float[][] lists = new float[DISTINCT_LISTS][];
  private final TokenColumns.Packer packer = new TokenColumns.Packer();
  private final TokenShifts.Packer shifts = new TokenShifts.Packer();
  private final ViolationDigest planted = new ViolationDigest();
  private long tokens;

  /** Event time begins at {@code start} and passes at about 160,000 tokens a second. */
  TokenTraffic(Scenario scenario, Instant start) {
    this.scenario = scenario;
    for (int i = 0; i < lists.length; i++) {
      lists[i] = list(random, scenario.alternatives);
    }
    for (int i = 0; i < REQUESTS; i++) {
      requests.add(new Request(i % REPLICAS, start.toEpochMilli() + random.nextInt(5000)));
    }
  }

  /** Logprobs, best first and without ties, with a best token that holds 30% to 90%. */
  static float[] list(SplittableRandom random, int alternatives) {
    float[] list = new float[alternatives];
    double left = 1;
    double share = random.nextDouble(0.3, 0.9);
    for (int rank = 0; rank < alternatives; rank++) {
      list[rank] = (float) Math.log(share);
      left -= share;
      share = Math.min(left, share) * random.nextDouble(0.2, 0.8);
    }
    return list;
  }

  long tokens() {
    return tokens;
  }

  ViolationDigest planted() {
    return planted;
  }

  TokenBatch next() {
    Request request = requests.remove();
    if (request.to == 0 && request.greedy && !request.penalised) {
      // The tap announces only requests that have a setting to leak.
      request.planNextRecord();
      requests.add(request);
      return next();
    }
    TokenBatch batch = describe(request);
    for (int position = request.from; position < request.to; position++) {
      boolean bad = position == request.nextBad;
      if (bad) {
        planted.add(request.id, position);
        batch.getTexts().add(new TokenText(position - request.from, " sun", " sea"));
        request.nextBad += 1 + cleanRun();
      }
      addToken(request, bad);
    }
    tokens += packer.size();
    packer.packInto(batch);
    shifts.packInto(batch);
    if (batch.getLast()) {
      requests.add(new Request(request.replica, request.due()));
    } else {
      request.planNextRecord();
      requests.add(request);
    }
    return batch;
  }

  private void addToken(Request request, boolean bad) {
    float[] list = lists[random.nextInt(DISTINCT_LISTS)];
    float[] penalties = request.penalised ? penalties(list.length, bad) : null;
    int emitted;
    if (bad) {
      emitted = 1 + random.nextInt(list.length - 1);
    } else if (penalties != null) {
      emitted = draw(list, penalties, request.greedy ? 0 : TEMPERATURE);
    } else {
      emitted = !request.greedy && random.nextInt(4) == 0 ? 1 : 0;
    }
    packer.add(list[emitted], list);
    if (penalties != null) {
      shifts.token(penalties[emitted], penalties[emitted], 0);
      for (int rank = 0; rank < list.length; rank++) {
        float shift = rank == emitted ? TokenShifts.RULED_OUT : penalties[rank];
        shifts.alternative(shift, shift);
      }
    }
  }

  /** A bad token's best rival is spared, so that no penalty can explain the choice. */
  private float[] penalties(int listed, boolean bad) {
    float[] penalties = new float[listed];
    for (int rank = bad ? 1 : 0; rank < listed; rank++) {
      penalties[rank] = random.nextDouble() < REPEATED_SHARE ? -PRESENCE_PENALTY : 0;
    }
    return penalties;
  }

  /** The rank that an honest sampler takes: the best score after adding Gumbel noise. */
  private int draw(float[] list, float[] penalties, double temperature) {
    int taken = 0;
    double best = Double.NEGATIVE_INFINITY;
    for (int rank = 0; rank < list.length; rank++) {
      double noise = temperature == 0 ? 0 : -temperature * Math.log(random.nextExponential());
      double score = list[rank] + penalties[rank] + noise;
      if (score > best) {
        best = score;
        taken = rank;
      }
    }
    return taken;
  }

  /** Only the greedy half of the tokens can be bad. */
  private int cleanRun() {
    return (int) (random.nextExponential() / -Math.log1p(-2 * scenario.bad));
  }

  private static TokenBatch describe(Request request) {
    Sampling sampling = new Sampling();
    sampling.setGreedy(request.greedy);
    sampling.setLogprobs(LogprobKind.RAW);
    sampling.setTemperature(request.greedy ? 0 : TEMPERATURE);
    sampling.setTopP(request.greedy ? null : 0.95);
    sampling.setPenalties(Map.of());
    if (request.penalised) {
      sampling.setPenalties(Map.of("presence_penalty", (double) PRESENCE_PENALTY));
      sampling.setExcuse(Reason.PENALTY.word());
      sampling.setOrder(SamplerOrder.TEMPERATURE_FIRST);
      sampling.setFreshDraws(true);
    }
    TokenBatch batch = new TokenBatch();
    batch.setDeployment("chat-" + request.replica % DEPLOYMENTS);
    batch.setReplica("10.0.0." + request.replica + ":8000");
    batch.setModel("meta-llama/Llama-3.1-70B-Instruct");
    batch.setFingerprint("vllm-0.26.0");
    batch.setOrigin(Origin.TAP);
    batch.setExchangeId(request.id);
    batch.setFirstPosition(request.from);
    batch.setStartedAt(Instant.ofEpochMilli(request.start));
    batch.setTime(Instant.ofEpochMilli(request.due()));
    batch.setLast(request.to == request.length);
    batch.setDefaultsDeclared(true);
    batch.setSampling(sampling);
    batch.setTexts(new ArrayList<>());
    return batch;
  }
}
