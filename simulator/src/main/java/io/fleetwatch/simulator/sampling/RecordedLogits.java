package io.fleetwatch.simulator.sampling;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.zip.GZIPInputStream;

/**
 * A trained model's logits, as {@code bench/trained_logits.py} recorded them. They are played in
 * order, round and round, so that words recur as they do in text.
 */
public final class RecordedLogits implements LogitSource {
  private final Vocabulary vocabulary;
  private final int[][] recordedIds;
  private final double[][] recordedLogits;
  private int position;

  private RecordedLogits(Vocabulary vocabulary, int[][] ids, double[][] logits, int position) {
    this.vocabulary = vocabulary;
    this.recordedIds = ids;
    this.recordedLogits = logits;
    this.position = position;
  }

  public static RecordedLogits read(Path file) throws IOException {
    ObjectMapper json = new ObjectMapper();
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      JsonNode recording = json.readTree(in);
      return new RecordedLogits(
          new Vocabulary(
              recording.required("spellings").valueStream().map(JsonNode::asText).toList()),
          json.treeToValue(recording.required("ids"), int[][].class),
          json.treeToValue(recording.required("logits"), double[][].class),
          0);
    }
  }

  /** Another player of the same recording, which starts at a place that the seed picks. */
  public RecordedLogits from(long seed) {
    int start = new SplittableRandom(seed).nextInt(recordedIds.length);
    return new RecordedLogits(vocabulary, recordedIds, recordedLogits, start);
  }

  @Override
  public Vocabulary vocabulary() {
    return vocabulary;
  }

  @Override
  public int candidates() {
    return recordedIds[0].length;
  }

  @Override
  public void next(int[] ids, double[] logits) {
    System.arraycopy(recordedIds[position], 0, ids, 0, ids.length);
    System.arraycopy(recordedLogits[position], 0, logits, 0, logits.length);
    position = (position + 1) % recordedIds.length;
  }
}
