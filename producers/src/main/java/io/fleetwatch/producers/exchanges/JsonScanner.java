package io.fleetwatch.producers.exchanges;

/**
 * Finds where a JSON object or array ends, in bytes that arrive in pieces. It validates nothing.
 */
final class JsonScanner {
  private int depth;
  private boolean inString;
  private boolean escaped;

  void reset() {
    depth = 0;
    inString = false;
    escaped = false;
  }

  /**
   * Scans a value from its opening bracket, or from where the last call stopped.
   *
   * @return the index after the value's end, after a line feed or after a bracket that nests too
   *     deep, whichever comes first; or else {@code to}
   */
  int scan(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to) {
      byte b = bytes[at++];
      if (b == '\n') {
        escaped = false;
        break;
      } else if (escaped) {
        escaped = false;
      } else if (b == '"') {
        inString = !inString;
      } else if (inString) {
        escaped = b == '\\';
      } else if (b == '{' || b == '[') {
        if (++depth > Json.MAX_DEPTH) {
          break;
        }
      } else if ((b == '}' || b == ']') && --depth == 0) {
        break;
      }
    }
    return at;
  }

  boolean isOpen() {
    return depth > 0;
  }

  boolean isInString() {
    return inString;
  }

  boolean isTooDeep() {
    return depth > Json.MAX_DEPTH;
  }
}
