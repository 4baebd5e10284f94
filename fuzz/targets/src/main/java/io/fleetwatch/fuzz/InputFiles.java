package io.fleetwatch.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Puts an input on disk, for the readers that take a path. */
final class InputFiles {
  private InputFiles() {}

  static Path write(String name, byte[] content) throws IOException {
    return Files.write(Files.createDirectories(Path.of("input")).resolve(name), content);
  }
}
