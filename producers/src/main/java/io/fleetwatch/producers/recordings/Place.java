package io.fleetwatch.producers.recordings;

/** A line of a file, counted from 1. Line 0 stands for the whole file. */
public record Place(String file, int line) {
  static Place of(String file) {
    return new Place(file, 0);
  }

  @Override
  public String toString() {
    return line == 0 ? file : file + ", line " + line;
  }
}
