package io.fleetwatch.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

/** Files and servers that outlive one test, and are cleared away when the JVM ends. */
public final class Scratch {
  private static final Path ROOT = createRoot();
  private static final Deque<Runnable> AT_EXIT = new ConcurrentLinkedDeque<>();

  static {
    AT_EXIT.push(Scratch::deleteRoot);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> AT_EXIT.forEach(Runnable::run)));
  }

  private Scratch() {}

  public static Path root() {
    return ROOT;
  }

  public static Path folder() {
    try {
      return Files.createTempDirectory(root(), "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path file(String name, String text) {
    try {
      return Files.writeString(folder().resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void atExit(Runnable close) {
    AT_EXIT.push(close);
  }

  private static Path createRoot() {
    try {
      return Files.createTempDirectory("fleetwatch-test-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void deleteRoot() {
    try (Stream<Path> paths = Files.walk(ROOT)) {
      paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
