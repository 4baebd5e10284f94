package io.fleetwatch.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process under measurement. It ends with this JVM at the latest. */
final class MeasuredProcess implements AutoCloseable {
  static final Path THIS_BUILD = Path.of(System.getProperty("fleetwatch.home"));
  static final Path THE_RELEASE = Path.of(System.getProperty("release.home"));

  /** For every JVM under measurement, such as a profiler's. */
  private static final String OPTIONS = System.getenv().getOrDefault("BENCH_JAVA_OPTS", "");

  record Ended(double seconds, double peakMegabytes) {}

  private final Process process;
  private final Thread reaper;

  MeasuredProcess(ProcessBuilder builder) throws IOException {
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    reaper = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  /** A JVM on this class path. */
  static ProcessBuilder java(int heapMegabytes, Class<?> main, String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx" + heapMegabytes + "m", "-XX:+ExitOnOutOfMemoryError"));
    Stream.of(OPTIONS.split(" ", -1)).filter(option -> !option.isEmpty()).forEach(command::add);
    command.add(main.getName());
    command.addAll(List.of(args));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().put("FLEETWATCH_LOG", "WARN");
    return builder;
  }

  /** The {@code fleetwatch} command of this build. */
  static ProcessBuilder fleetwatch(String... args) {
    return fleetwatch(THIS_BUILD, args);
  }

  /** The same, of the build in a folder. Its launcher becomes the JVM. */
  static ProcessBuilder fleetwatch(Path home, String... args) {
    List<String> command =
        new ArrayList<>(List.of("bash", home.resolve("bin/fleetwatch").toString()));
    command.addAll(List.of(args));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder
        .environment()
        .put("FLEETWATCH_JAVA_OPTS", "-Xmx" + BenchCluster.HEAP_MEGABYTES + "m " + OPTIONS);
    builder.environment().put("FLEETWATCH_LOG", "WARN");
    return builder;
  }

  /** Runs a command to its end, with its output in a file. */
  static Ended run(ProcessBuilder command, Path output) throws IOException, InterruptedException {
    long start = System.nanoTime();
    try (MeasuredProcess child = new MeasuredProcess(command.redirectOutput(output.toFile()))) {
      double peak = 0;
      while (!child.process.waitFor(20, TimeUnit.MILLISECONDS)) {
        try {
          peak = child.peakMegabytes();
        } catch (IOException expected) {
          // It ended just now, and the last reading stands.
        }
      }
      return new Ended((System.nanoTime() - start) / 1e9, peak);
    }
  }

  Process process() {
    return process;
  }

  double cpuSeconds() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants())
        .mapToDouble(p -> p.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9)
        .sum();
  }

  /** The most memory that was ever resident, as Linux reports it. */
  double peakMegabytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")) * 1024 / 1e6)
        .findFirst()
        .orElseThrow(() -> new IOException("The process has ended"));
  }

  @Override
  public void close() {
    process.destroy();
    try {
      if (!process.waitFor(30, TimeUnit.SECONDS)) {
        process.destroyForcibly();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Runtime.getRuntime().removeShutdownHook(reaper);
  }
}
