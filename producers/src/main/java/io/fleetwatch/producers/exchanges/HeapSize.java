package io.fleetwatch.producers.exchanges;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenText;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Estimates of the heap that things take, which err on the high side. */
public final class HeapSize {
  /** A small object, with its place in a map or a list. */
  static final int OBJECT = 64;

  private static final int STRING = 48;
  private static final int RECORD = 512;

  private HeapSize() {}

  static long of(@Nullable String text) {
    return text == null ? 0 : STRING + (long) Character.BYTES * text.length();
  }

  static long of(TokenText text) {
    return OBJECT + of(text.getToken()) + of(text.getBestToken());
  }

  public static long of(TokenBatch batch) {
    long bytes =
        (long) RECORD
            + batch.getLogprobs().capacity()
            + batch.getLists().capacity()
            + batch.getAlternatives().capacity();
    ByteBuffer shifts = batch.getShifts();
    bytes += shifts == null ? 0 : shifts.capacity();
    for (TokenText text : batch.getTexts()) {
      bytes += of(text);
    }
    return bytes;
  }
}
