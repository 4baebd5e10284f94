package io.fleetwatch.simulator.sampling;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Made-up logits, from all but certain to wide open, and as coarse as bfloat16 so that ties are
 * common. For speed, each position takes one of a stock of shapes and deals ids to it afresh.
 */
public final class SyntheticLogits implements LogitSource {
  /** A prime, so that any stride visits every id. */
  private static final int VOCABULARY = 31;

  private static final int SHAPES = 2048;

  /** Some ids share a spelling, and some spellings could mislead a reader that is cut in them. */
  private static final Vocabulary SPELLINGS =
      new Vocabulary(
          IntStream.range(0, VOCABULARY)
              .mapToObj(id -> id % 8 == 5 ? "\u4e16\"}\\" + id : " w" + (id % 8 == 7 ? id - 1 : id))
              .toList());

  private final SplittableRandom random;
  private final double[][] shapes = new double[SHAPES][VOCABULARY];

  public SyntheticLogits(long seed) {
    random = new SplittableRandom(seed);
    for (double[] shape : shapes) {
      double sharpness = 0.3 + 5 * random.nextDouble();
      // A repetition penalty scales the logit, which is near -100 in some models.
      double offset = random.nextInt(4) == 0 ? -100 : 10;
      Arrays.setAll(shape, i -> Math.rint(random.nextGaussian() * sharpness * 8) / 8);
      Arrays.sort(shape);
      Arrays.setAll(shape, i -> offset - shape[i]);
    }
  }

  @Override
  public Vocabulary vocabulary() {
    return SPELLINGS;
  }

  @Override
  public int candidates() {
    return VOCABULARY;
  }

  @Override
  public void next(int[] ids, double[] logits) {
    System.arraycopy(shapes[random.nextInt(SHAPES)], 0, logits, 0, VOCABULARY);
    // Cubed, so that some ids are common and others rare, as words are.
    double share = random.nextDouble();
    int id = (int) (VOCABULARY * share * share * share);
    int stride = random.nextInt(1, VOCABULARY);
    for (int rank = 0; rank < VOCABULARY; rank++) {
      ids[rank] = id;
      id += id + stride < VOCABULARY ? stride : stride - VOCABULARY;
    }
  }
}
