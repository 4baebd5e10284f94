package io.fleetwatch.producers.recordings;

/**
 * A column of a recording's table.
 *
 * @param key the name without its case and spacing, which is what a header is matched by
 */
record Column(String name, String key, Type type) {
  /** What the cells hold. */
  enum Type {
    TEXT,
    NUMBER,
    TIME
  }

  static Column text(String name) {
    return new Column(name, Cells.key(name), Type.TEXT);
  }

  static Column number(String name) {
    return new Column(name, Cells.key(name), Type.NUMBER);
  }

  static Column time(String name) {
    return new Column(name, Cells.key(name), Type.TIME);
  }

  @Override
  public String toString() {
    return name;
  }
}
