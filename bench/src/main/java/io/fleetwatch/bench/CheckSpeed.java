package io.fleetwatch.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.bench.MeasuredProcess.Ended;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/**
 * The real {@code check} command on a file and on one ten times its size, and Jackson skipping
 * through the same files. Each run is a new JVM, timed with its start-up.
 */
final class CheckSpeed {
  /** With 200 tokens to an exchange, that is one token in 10,000. */
  private static final int BAD_EVERY = 50;

  private record Planted(int exchanges, ViolationDigest violations) {}

  private final Path input;
  private final Path output;

  private CheckSpeed(Path folder) {
    input = folder.resolve("exchanges.jsonl");
    output = folder.resolve("verdicts.jsonl");
  }

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    CheckSpeed speed = new CheckSpeed(lab.folder());
    speed.compare(scale.fileMegabytes(), scale.longRounds(), report);
    int large = 10 * scale.fileMegabytes();
    report.ratio(
        BenchReport.Ratio.CHECK_VS_PARSE,
        large + "mb",
        speed.compare(large, scale.longRounds(), report));
    Files.delete(speed.input);
  }

  /** The rate of {@code check} over Jackson's. */
  private Samples compare(int megabytes, int rounds, BenchReport report) throws Exception {
    Planted planted = write(input, megabytes * 1_000_000L);
    Samples checking = new Samples();
    Samples skipping = new Samples();
    Samples peak = new Samples();
    for (int round = 0; round < rounds; round++) {
      Ended check =
          MeasuredProcess.run(
              MeasuredProcess.fleetwatch("check", "--json", input.toString()), output);
      read(output).mustEqual(planted.violations(), "check");
      checking.add(Files.size(input) / 1e6 / check.seconds());
      peak.add(check.peakMegabytes());
      ProcessBuilder skipper =
          MeasuredProcess.java(BenchCluster.HEAP_MEGABYTES, JsonSkipper.class, input.toString());
      // The launcher gives check this collector.
      skipper.command().add(1, "-XX:+UseSerialGC");
      skipping.add(Files.size(input) / 1e6 / MeasuredProcess.run(skipper, output).seconds());
      if (!Files.readString(output).strip().equals(Integer.toString(planted.exchanges()))) {
        throw new IllegalStateException("Jackson did not skip through every exchange");
      }
    }
    report.figure("check_mb_per_second." + megabytes + "mb", checking);
    report.figure("jackson_skip_mb_per_second." + megabytes + "mb", skipping);
    report.figure("peak_resident_mb.check." + megabytes + "mb", peak);
    return checking.over(skipping);
  }

  private static Planted write(Path file, long bytes) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    String[] responses = new String[BAD_EVERY];
    for (int i = 0; i < responses.length; i++) {
      responses[i] = ChatExchange.response("llama", random, i == 0 ? 7 : -1);
    }
    ViolationDigest planted = new ViolationDigest();
    int i = 0;
    try (BufferedWriter out = Files.newBufferedWriter(file, UTF_8)) {
      for (long written = 0; written < bytes; i++) {
        String line =
            "{\"id\":\"e%d\",\"engine\":\"vllm\",\"request\":%s,\"response\":%s}\n"
                .formatted(i, ChatExchange.request("llama", false), responses[i % BAD_EVERY]);
        out.write(line);
        written += line.length();
        if (i % BAD_EVERY == 0) {
          planted.add("e" + i, 7);
        }
      }
    }
    return new Planted(i, planted);
  }

  private static ViolationDigest read(Path verdicts) throws IOException {
    ObjectMapper json = new ObjectMapper();
    ViolationDigest found = new ViolationDigest();
    for (String line : Files.readAllLines(verdicts)) {
      JsonNode exchange = json.readTree(line);
      for (JsonNode violation : exchange.path("violations")) {
        found.add(exchange.path("id").asText(), violation.path("position").asInt());
      }
    }
    return found;
  }
}
