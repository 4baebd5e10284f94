package io.fleetwatch.app.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a server listens. Port 0 takes any free port. */
public record ListenAddress(String host, int port) {
  public static final ListenAddress ANY_LOOPBACK_PORT = new ListenAddress("127.0.0.1", 0);

  private static final Pattern FORM =
      Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):(\\d{1,5})");

  public static ListenAddress parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
      throw new IllegalArgumentException("must be HOST:PORT, such as 127.0.0.1:8080");
    }
    return new ListenAddress(
        parts.group(1) == null ? parts.group(2) : parts.group(1), Integer.parseInt(parts.group(3)));
  }

  /** Judged by spelling alone, since what a name resolves to can change. */
  public static boolean isLoopback(String host) {
    return host.matches("(?i)localhost|127(\\.\\d{1,3}){3}|\\[?::1]?");
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
