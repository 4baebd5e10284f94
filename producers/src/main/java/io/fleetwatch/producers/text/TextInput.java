package io.fleetwatch.producers.text;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.tika.detect.AutoDetectReader;
import org.apache.tika.detect.CompositeEncodingDetector;
import org.apache.tika.exception.TikaException;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.parser.txt.BOMDetector;
import org.apache.tika.parser.txt.CharsetDetector;
import org.apache.tika.parser.txt.Icu4jEncodingDetector;

/**
 * Bytes as text, by Tika's reader. Left to choose among all encodings, its detectors take some
 * valid UTF-8 for Latin-1 or Thai, so no narrow encoding is allowed to compete with UTF-8.
 */
public final class TextInput {
  /** Enough to see the zero bytes of a wide encoding, and too few to reach a split token. */
  private static final int STREAM_SAMPLE = 12;

  private static final int FILE_SAMPLE = 1 << 16;

  /** The detector also reports some encodings by names that it does not list. */
  private static final List<String> ENCODINGS =
      Stream.concat(
              Stream.of(CharsetDetector.getAllDetectableCharsets()),
              Stream.concat(
                  Stream.of("IBM420", "IBM424"),
                  IntStream.rangeClosed(1250, 1258).mapToObj(page -> "windows-" + page)))
          .toList();

  private TextInput() {}

  /** A stream of any length in UTF-8, UTF-16 or UTF-32. Bytes that don't fit become U+FFFD. */
  public static BufferedReader reader(InputStream in) throws IOException {
    return read(in, STREAM_SAMPLE, "UTF-.*", "UTF-8");
  }

  /**
   * A file in UTF-8, in Windows-1252, or with a byte-order mark. The first two are alike up to the
   * first accent, so this call may copy the whole file twice, for a moment.
   */
  public static BufferedReader reader(byte[] file) throws IOException {
    return read(new ByteArrayInputStream(file), sampleSize(file), "UTF-8", "windows-1252");
  }

  /** The detector takes seconds over a large file, and learns nothing from ASCII. */
  private static int sampleSize(byte[] file) {
    int ascii = 0;
    while (ascii < file.length && file[ascii] >= 0) {
      ascii++;
    }
    return ascii == file.length ? 1 : Math.min(file.length, ascii + FILE_SAMPLE);
  }

  private static BufferedReader read(InputStream in, int sample, String detectable, String usual)
      throws IOException {
    Icu4jEncodingDetector content = new Icu4jEncodingDetector();
    content.setMarkLimit(sample);
    content.setIgnoreCharsets(ENCODINGS.stream().filter(e -> !e.matches(detectable)).toList());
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
