package io.fleetwatch.app.web.views;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/**
 * An item's place in its list: newest first, then by key. It comes from the item alone, so a cursor
 * made of it means the same on every instance, and after a restart.
 */
record Position(long millis, String key) implements Comparable<Position> {
  @Override
  public int compareTo(Position other) {
    int byTime = Long.compare(other.millis, millis);
    return byTime != 0 ? byTime : key.compareTo(other.key);
  }

  String cursor(String list) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString((list + " " + millis + " " + key).getBytes(UTF_8));
  }

  static Position ofCursor(String list, String cursor) {
    String fault = "must be the `next` of an earlier answer from this list";
    try {
      String[] parts = new String(Base64.getUrlDecoder().decode(cursor), UTF_8).split(" ", 3);
      if (parts.length == 3 && parts[0].equals(list)) {
        return new Position(Long.parseLong(parts[1]), parts[2]);
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(fault, e);
    }
    throw new IllegalArgumentException(fault);
  }
}
