package io.fleetwatch.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process that a test starts and ends, with both its outputs in one log. */
public final class Child implements AutoCloseable {
  private final Process process;
  private final Path log;

  public Child(Map<String, String> environment, List<?> command) {
    try {
      log = Files.createTempFile(Scratch.root(), "child-", ".log");
      ProcessBuilder builder = new ProcessBuilder(command.stream().map(Object::toString).toList());
      builder.environment().putAll(environment);
      process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Child of(Object... command) {
    return new Child(Map.of(), Arrays.asList(command));
  }

  public static Child java(List<String> options, Class<?> main, Object... args) {
    List<Object> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java"));
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=128m",
            "-XX:+UseSerialGC",
            "-Djava.io.tmpdir=" + Scratch.root()));
    command.addAll(options);
    command.add(main.getName());
    command.addAll(Arrays.asList(args));
    return new Child(
        Map.of("CLASSPATH", System.getProperty("java.class.path"), "MALLOC_ARENA_MAX", "2"),
        command);
  }

  /**
   * Waits for a condition, which may throw meanwhile, and fails with the log if the process dies.
   */
  public Child until(Callable<Boolean> condition) {
    try {
      await()
          .atMost(Patience.LIMIT)
          .pollInSameThread()
          .ignoreExceptions()
          .until(() -> !process.isAlive() || condition.call());
      if (!process.isAlive() && !condition.call()) {
        throw new IllegalStateException("It exited with " + process.exitValue());
      }
      return this;
    } catch (Exception e) {
      kill();
      throw new AssertionError("The process did not get there. Its log:\n" + log(), e);
    }
  }

  public Child untilLogged(String text) {
    return until(() -> log().contains(text));
  }

  public String log() {
    try {
      return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  /** A line of Linux's process status, such as VmRSS. */
  public long memoryMib(String name) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + pid() + "/status")).stream()
        .filter(line -> line.startsWith(name + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
        .findFirst()
        .orElseThrow();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public int awaitExit() {
    until(() -> !process.isAlive());
    return process.exitValue();
  }

  /** SIGTERM. Returns the exit code. */
  public int terminate() {
    process.destroy();
    return awaitExit();
  }

  /** SIGKILL, for it and what it started. */
  public void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().orTimeout(1, TimeUnit.MINUTES).join();
  }

  @Override
  public void close() {
    kill();
  }
}
