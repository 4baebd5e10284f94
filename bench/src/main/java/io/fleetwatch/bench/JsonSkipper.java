package io.fleetwatch.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.File;
import java.io.IOException;

/** The baseline for {@code check}: Jackson skips through a file's values, and counts them. */
public final class JsonSkipper {
  private JsonSkipper() {}

  public static void main(String[] args) throws IOException {
    long values = 0;
    try (JsonParser parser = new JsonFactory().createParser(new File(args[0]))) {
      for (; parser.nextToken() != null; values++) {
        parser.skipChildren();
      }
    }
    System.out.println(values);
  }
}
