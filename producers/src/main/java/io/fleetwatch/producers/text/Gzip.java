package io.fleetwatch.producers.text;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;

/** Lets a file be read alike whether or not it is gzipped. */
public final class Gzip {
  private static final int BUFFER = 1 << 16;
  private static final byte[] MAGIC = {0x1f, (byte) 0x8b};

  private Gzip() {}

  /** The result supports {@link InputStream#mark}. */
  public static InputStream unzipped(InputStream source) throws IOException {
    InputStream in = new BufferedInputStream(source, BUFFER);
    in.mark(MAGIC.length);
    boolean zipped = Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
    in.reset();
    return zipped
        ? new BufferedInputStream(new GZIPInputStream(new NeverDry(in), BUFFER), BUFFER)
        : in;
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
