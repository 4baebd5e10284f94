package io.fleetwatch.producers.capture;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A folder in S3 at or above those that hold a variant's {@code yyyy/mm/dd/hh} folders.
 *
 * @param prefix empty, or ending in a slash
 */
public record CaptureLocation(String bucket, String prefix) {
  private static final Pattern URI =
      Pattern.compile("s3://([a-z0-9][a-z0-9.-]{2,62})(?:/(.*?)/*)?");

  /**
   * Reads {@code s3://bucket/folder}.
   *
   * @throws IllegalArgumentException if it is anything else
   */
  public static CaptureLocation parse(String uri) {
    Matcher parts = URI.matcher(uri.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException("must be s3://BUCKET/FOLDER");
    }
    String folder = parts.group(2);
    return new CaptureLocation(
        parts.group(1), folder == null || folder.isEmpty() ? "" : folder + "/");
  }

  @Override
  public String toString() {
    return "s3://" + bucket + "/" + prefix;
  }
}
