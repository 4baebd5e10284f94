package io.fleetwatch.producers.recordings;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.function.Consumer;

/** Turns a file's bytes into text, in whichever encoding an editor or a shell saved it. */
final class Decoding {
  private static final Charset UTF_32LE = Charset.forName("UTF-32LE");
  private static final Charset UTF_32BE = Charset.forName("UTF-32BE");
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  private Decoding() {}

  static String text(byte[] bytes, Consumer<String> assumptions) {
    if (startsWith(bytes, 'P', 'K', 3, 4) || startsWith(bytes, 0xD0, 0xCF, 0x11, 0xE0)) {
      throw new BadInput("this is a workbook or an archive; save each table as a CSV file");
    }
    Charset charset = charsetOf(bytes);
    String text;
    try {
      text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      if (!charset.equals(UTF_8)) {
        throw new BadInput("this is not text, or it is damaged " + charset + "; save it as UTF-8");
      }
      assumptions.accept("the text is not UTF-8, so it was read as Windows-1252");
      text = new String(bytes, WINDOWS);
    }
    // Files that were joined together have byte-order marks in the middle too.
    return text.replace("\uFEFF", "");
  }

  /** Without a byte-order mark, UTF-16 shows in the zero byte of its first ASCII character. */
  private static Charset charsetOf(byte[] bytes) {
    if (startsWith(bytes, 0xFF, 0xFE, 0, 0)) {
      return UTF_32LE;
    }
    if (startsWith(bytes, 0, 0, 0xFE, 0xFF)) {
      return UTF_32BE;
    }
    if (startsWith(bytes, 0xFE, 0xFF) || startsWith(bytes, 0)) {
      return UTF_16BE;
    }
    return startsWith(bytes, 0xFF, 0xFE) || (bytes.length > 1 && bytes[1] == 0) ? UTF_16LE : UTF_8;
  }

  static boolean startsWith(byte[] bytes, int... prefix) {
    for (int i = 0; i < prefix.length; i++) {
      if (i >= bytes.length || (bytes[i] & 0xFF) != prefix[i]) {
        return false;
      }
    }
    return true;
  }
}
