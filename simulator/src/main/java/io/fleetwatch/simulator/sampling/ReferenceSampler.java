package io.fleetwatch.simulator.sampling;

import io.fleetwatch.simulator.sampling.Generation.Candidate;
import io.fleetwatch.simulator.sampling.Generation.Position;
import io.fleetwatch.simulator.sampling.SamplingEngine.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/** Generates tokens by an engine's own order of operations. The same seed gives the same tokens. */
public final class ReferenceSampler {
  /** The id that ends a sequence, though generation here goes on past it. */
  public static final int END = 0;

  /** The longest list that a reply can be written with. */
  public static final int MAX_LISTED = 5;

  private static final int PROMPT_LENGTH = 12;
  private static final int WINDOW = 64;
  private static final double RULED_OUT = Double.NEGATIVE_INFINITY;

  /** No run here is long enough to draw a token this far behind the best. */
  private static final double NEGLIGIBLE = 30;

  private final SamplingEngine engine;
  private final LogitSource source;
  private final SplittableRandom random;

  // The candidates, best first. The first `kept` of them have survived truncation.
  private final int[] ids;
  private final double[] scores;
  private final double[] weights;
  private int kept;

  private final double[] reportedById;
  private final List<Integer> sequence = new ArrayList<>();
  private final int[] inPrompt;
  private final int[] inOutput;
  private final int[] inWindow;

  public ReferenceSampler(SamplingEngine engine, LogitSource source, long seed) {
    this.engine = engine;
    this.source = source;
    random = new SplittableRandom(seed).split();
    ids = new int[source.candidates()];
    scores = new double[ids.length];
    weights = new double[ids.length];
    int size = source.vocabulary().size();
    reportedById = new double[size];
    inPrompt = new int[size];
    inOutput = new int[size];
    inWindow = new int[size];
  }

  public Generation generate(SamplerSettings settings, int length) {
    return generate(position -> settings, length);
  }

  /** With the settings that the server really uses at each position, as in a leak. */
  public Generation generate(IntFunction<SamplerSettings> settingsAt, int length) {
    sequence.clear();
    Stream.of(inPrompt, inOutput, inWindow).forEach(counts -> Arrays.fill(counts, 0));
    for (int i = 0; i < PROMPT_LENGTH; i++) {
      source.next(ids, scores);
      append(ids[0], inPrompt);
    }
    List<Position> positions = new ArrayList<>(length);
    for (int position = 0; position < length; position++) {
      positions.add(next(settingsAt.apply(position), position));
      append(positions.get(position).emitted().id(), inOutput);
    }
    return new Generation(
        source.vocabulary(), List.copyOf(sequence.subList(0, PROMPT_LENGTH)), positions);
  }

  private void append(int id, int[] counts) {
    counts[id]++;
    inWindow[id]++;
    sequence.add(id);
    if (sequence.size() > WINDOW) {
      inWindow[sequence.get(sequence.size() - WINDOW - 1)]--;
    }
  }

  private Position next(SamplerSettings settings, int position) {
    source.next(ids, scores);
    kept = ids.length;
    List<Candidate> top = engine.reportsTempered ? List.of() : report();
    for (Stage stage : engine.stages) {
      apply(stage, settings, position);
      if (stage == Stage.TEMPERATURE && engine.reportsTempered) {
        top = report();
      }
    }
    int emitted = ids[settings.temperature() == 0 ? 0 : draw()];
    return new Position(new Candidate(emitted, reportedById[emitted]), top);
  }

  private void apply(Stage stage, SamplerSettings settings, int position) {
    switch (stage) {
      case MASK -> {
        if (!settings.allowed().isEmpty()) {
          rescore(rank -> settings.allowed().contains(ids[rank]) ? scores[rank] : RULED_OUT);
        }
      }
      case BIAS -> {
        if (!settings.bias().isEmpty()) {
          rescore(rank -> scores[rank] + settings.bias().getOrDefault(ids[rank], 0.0));
        }
      }
      case MIN_TOKENS -> {
        if (position < settings.minTokens()) {
          rescore(rank -> ids[rank] == END ? RULED_OUT : scores[rank]);
        }
      }
      case PENALTIES -> penalise(settings, inPrompt, inOutput);
      case WINDOW_PENALTIES -> penalise(settings, inWindow, inWindow);
      case TEMPERATURE -> {
        if (settings.temperature() > 0 && settings.temperature() != 1) {
          for (int rank = 0; rank < kept; rank++) {
            scores[rank] = (float) (scores[rank] / settings.temperature());
          }
        }
      }
      case MIN_P -> {
        if (settings.minP() > 0) {
          keepAbove(scores[0] + Math.log(settings.minP()));
        }
      }
      case TOP_K -> keepTopK(settings.topK());
      case TOP_P -> keepTopP(settings.topP());
    }
  }

  private void penalise(SamplerSettings settings, int[] alsoSeen, int[] counts) {
    if (settings.hasPenalty()) {
      rescore(
          rank -> {
            int count = counts[ids[rank]];
            double score = scores[rank];
            if (count > 0 || alsoSeen[ids[rank]] > 0) {
              score = score > 0 ? score / settings.repetition() : score * settings.repetition();
            }
            return score - settings.frequency() * count - (count > 0 ? settings.presence() : 0);
          });
    }
  }

  private void keepAbove(double least) {
    while (scores[kept - 1] < least) {
      kept--;
    }
  }

  private void keepTopK(int topK) {
    if (topK <= 0 || topK >= kept) {
      return;
    }
    // llama.cpp and Ollama cut by rank. The others cut by value, and so keep the last one's ties.
    if (engine.stages.contains(Stage.WINDOW_PENALTIES)) {
      kept = topK;
    } else {
      keepAbove(scores[topK - 1]);
    }
  }

  private void keepTopP(double topP) {
    if (topP < 1) {
      double room = topP * weigh();
      int rank = 0;
      while (rank < kept && room > 0) {
        room -= weights[rank++];
      }
      kept = rank;
    }
  }

  private int draw() {
    double left = random.nextDouble() * weigh();
    for (int rank = 0; rank < kept; rank++) {
      left -= weights[rank];
      if (left < 0) {
        return rank;
      }
    }
    return 0;
  }

  /** Fills in the kept candidates' weights, relative to the best, and gives their sum. */
  private double weigh() {
    double total = 0;
    for (int rank = 0; rank < kept; rank++) {
      double gap = scores[0] - scores[rank];
      weights[rank] = gap > NEGLIGIBLE ? 0 : Math.exp(-gap);
      total += weights[rank];
    }
    return total;
  }

  private List<Candidate> report() {
    double normaliser = scores[0] + Math.log(weigh());
    for (int rank = 0; rank < kept; rank++) {
      reportedById[ids[rank]] = scores[rank] - normaliser;
    }
    List<Candidate> top = new ArrayList<>(MAX_LISTED);
    for (int rank = 0; rank < MAX_LISTED; rank++) {
      top.add(new Candidate(ids[rank], scores[rank] - normaliser));
    }
    return top;
  }

  /** Changes every kept score, and sorts again. Few move far, which suits an insertion sort. */
  private void rescore(IntToDoubleFunction scoreAt) {
    for (int rank = 0; rank < kept; rank++) {
      // Servers do this arithmetic in float32.
      double score = (float) scoreAt.applyAsDouble(rank);
      int id = ids[rank];
      int at = rank;
      for (; at > 0 && scores[at - 1] < score; at--) {
        scores[at] = scores[at - 1];
        ids[at] = ids[at - 1];
      }
      scores[at] = score;
      ids[at] = id;
    }
  }
}
