package io.fleetwatch.app.testing;

import io.fleetwatch.app.embedded.TemporaryFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Files and servers that outlive one test, and are cleared away when the JVM ends. */
public final class Scratch {
  private static final TemporaryFolder ROOT = TemporaryFolder.create("fleetwatch-test-");
  private static final Deque<Runnable> AT_EXIT = new ConcurrentLinkedDeque<>();

  static {
    AT_EXIT.push(ROOT::close);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> AT_EXIT.forEach(Runnable::run)));
  }

  private Scratch() {}

  public static Path root() {
    return ROOT.path();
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
}
