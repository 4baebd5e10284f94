package io.fleetwatch.producers.tap;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** Which headers cross a proxy (RFC 9110, section 7.6.1). */
final class Headers {
  private static final Set<String> HOP_BY_HOP =
      Set.of("connection", "keep-alive", "proxy-connection", "te", "transfer-encoding", "upgrade");

  private Headers() {}

  /** Copies all but the headers that describe one connection, keeping order, case and repeats. */
  static void copy(MultiMap from, MultiMap to) {
    List<String> named = connectionOptions(from);
    from.forEach(
        (name, value) -> {
          String lower = name.toLowerCase(Locale.ROOT);
          // A sender must not be able to unframe a body by naming its length in Connection.
          boolean local = named.contains(lower) && !lower.equals("content-length");
          if (!local && !HOP_BY_HOP.contains(lower)) {
            to.add(name, value);
          }
        });
  }

  /**
   * An offer that comes with a body, or is of HTTP/2 as Java's client makes unasked, is declined.
   */
  static boolean asksToUpgrade(MultiMap headers) {
    String protocol = headers.get(HttpHeaders.UPGRADE);
    return protocol != null
        && !protocol.equalsIgnoreCase("h2c")
        && connectionOptions(headers).contains("upgrade")
        && !headers.contains(HttpHeaders.TRANSFER_ENCODING)
        && Objects.requireNonNullElse(headers.get(HttpHeaders.CONTENT_LENGTH), "0").equals("0");
  }

  /** Whether a body is a stream of server-sent events or JSON lines, not one document. */
  static boolean isStream(MultiMap headers) {
    String type = String.valueOf(headers.get(HttpHeaders.CONTENT_TYPE)).toLowerCase(Locale.ROOT);
    return type.contains("event-stream") || type.contains("ndjson") || type.contains("jsonl");
  }

  /** The body's content coding in lower case; {@code identity} if it has none. */
  static String coding(MultiMap headers) {
    String coding = headers.get(HttpHeaders.CONTENT_ENCODING);
    return coding == null || coding.isBlank()
        ? ContentDecoder.IDENTITY
        : coding.strip().toLowerCase(Locale.ROOT);
  }

  private static List<String> connectionOptions(MultiMap headers) {
    return headers.getAll(HttpHeaders.CONNECTION).stream()
        .flatMap(value -> Arrays.stream(value.split(",")))
        .map(option -> option.strip().toLowerCase(Locale.ROOT))
        .toList();
  }
}
