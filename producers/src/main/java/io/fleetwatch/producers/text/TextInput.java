package io.fleetwatch.producers.text;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.tika.detect.AutoDetectReader;
import org.apache.tika.detect.CompositeEncodingDetector;
import org.apache.tika.detect.EncodingDetector;
import org.apache.tika.exception.TikaException;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.parser.txt.BOMDetector;
import org.apache.tika.parser.txt.CharsetDetector;
import org.jspecify.annotations.Nullable;

/**
 * Bytes as text, by Tika's reader. Left to choose among all encodings, its detector takes some
 * valid UTF-8 for Latin-1 or Thai, so it chooses only among those of Unicode.
 */
public final class TextInput {
  /** Enough to see the zero bytes of a wide encoding, and too few to reach a split token. */
  private static final int STREAM_SAMPLE = 12;

  /** The detector's confidence that any bytes at all are UTF-16. */
  private static final int NO_EVIDENCE = 10;

  private TextInput() {}

  /** A stream of any length in UTF-8, UTF-16 or UTF-32. Bytes that don't fit become U+FFFD. */
  public static BufferedReader reader(InputStream in) throws IOException {
    return read(
        in, "UTF-8", (start, declared) -> best(new CharsetDetector(STREAM_SAMPLE).setText(start)));
  }

  /** A file in one of those or in Windows-1252. The call copies the file, for a moment. */
  public static BufferedReader reader(byte[] file) throws IOException {
    // The detector would pass over an accent in the last byte, as the start of a cut character.
    byte[] ended = Arrays.copyOf(file, file.length + 1);
    ended[file.length] = '\n';
    return read(
        new ByteArrayInputStream(file),
        "windows-1252",
        (start, declared) -> best(new CharsetDetector().setText(ended)));
  }

  private static @Nullable Charset best(CharsetDetector detector) {
    return Stream.of(detector.detectAll())
        .filter(match -> match.getName().startsWith("UTF-") && match.getConfidence() > NO_EVIDENCE)
        .map(match -> Charset.forName(match.getName()))
        .findFirst()
        .orElse(null);
  }

  private static BufferedReader read(InputStream in, String usual, EncodingDetector content)
      throws IOException {
    Metadata declared = new Metadata();
    declared.set(Metadata.CONTENT_TYPE, "text/plain; charset=" + usual);
    try {
      return new AutoDetectReader(
          in, declared, new CompositeEncodingDetector(List.of(new BOMDetector(), content)));
    } catch (TikaException e) {
      throw new IOException("the encoding is unknown; save the file as UTF-8", e);
    }
  }
}
