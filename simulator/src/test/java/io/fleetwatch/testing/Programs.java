package io.fleetwatch.testing;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Outside programs. A test that lacks one is skipped with the reason, and fails when CI=true. */
public final class Programs {
  private Programs() {}

  /** The first of these names on the PATH. */
  public static Path require(String... names) {
    return Arrays.stream(names)
        .flatMap(
            name ->
                Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                    .map(dir -> Path.of(dir, name)))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> missing(String.join(" or ", names) + " is not on the PATH"));
  }

  /** A file or folder that `.ci/install` puts in place. */
  public static Path requireFile(Path path) {
    return Files.exists(path) ? path : missing(path + " does not exist");
  }

  /** Something that `.ci/install` puts in the folder that `.ci/env` names. */
  public static Path requireTool(String name) {
    String tools = System.getenv("FLEETWATCH_TOOLS");
    return tools == null
        ? missing("FLEETWATCH_TOOLS does not lead to " + name)
        : requireFile(Path.of(tools, name));
  }

  private static Path missing(String reason) {
    String message = reason + "; run .ci/install, then source .ci/env";
    return "true".equals(System.getenv("CI")) ? fail(message) : abort(message);
  }
}
