package io.fleetwatch.producers.text;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Lets a file be read alike whether or not it is gzipped. */
public final class Gzip {
  private static final int BUFFER = 1 << 16;
  private static final byte[] MAGIC = {0x1f, (byte) 0x8b};

  private Gzip() {}

  /** The result supports {@link InputStream#mark}. */
  public static InputStream unzipped(InputStream source) throws IOException {
    InputStream in = new BufferedInputStream(source, BUFFER);
    return isZipped(in) ? new BufferedInputStream(inflating(in), BUFFER) : in;
  }

  /**
   * The same, but damaged data ends the stream and is reported apart. An exception would make each
   * buffer above lose the good text that it had read just before.
   */
  public static InputStream unzippedUpToDamage(InputStream source, Runnable onDamage)
      throws IOException {
    InputStream in = new BufferedInputStream(source, BUFFER);
    return isZipped(in) ? new BufferedInputStream(new UpToDamage(in, onDamage), BUFFER) : in;
  }

  private static boolean isZipped(InputStream in) throws IOException {
    in.mark(MAGIC.length);
    boolean zipped = Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
    in.reset();
    return zipped;
  }

  private static InputStream inflating(InputStream zipped) throws IOException {
    return new GZIPInputStream(new NeverDry(zipped), BUFFER);
  }

  private static final class UpToDamage extends FilterInputStream {
    private final Runnable onDamage;
    private boolean damaged;

    UpToDamage(InputStream zipped, Runnable onDamage) throws IOException {
      super(zipped);
      this.onDamage = onDamage;
      try {
        in = inflating(zipped);
      } catch (ZipException | EOFException e) {
        endAtDamage();
      }
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      try {
        return damaged ? -1 : in.read(bytes, offset, length);
      } catch (ZipException | EOFException e) {
        endAtDamage();
        return -1;
      }
    }

    private void endAtDamage() {
      damaged = true;
      onDamage.run();
    }
  }

  /** The JDK takes a pipe that is empty for a moment as the end of concatenated gzip files. */
  private static final class NeverDry extends FilterInputStream {
    NeverDry(InputStream in) {
      super(in);
    }

    @Override
    public int available() {
      return 1;
    }
  }
}
