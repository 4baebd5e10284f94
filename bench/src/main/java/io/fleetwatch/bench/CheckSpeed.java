package io.fleetwatch.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.app.Main;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/** The real {@code check} command on a file and on one ten times its size, start-up included. */
final class CheckSpeed {
  /** With 200 tokens to an exchange, that is one token in 10,000. */
  private static final int BAD_EVERY = 50;

  private CheckSpeed() {}

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    for (int megabytes : new int[] {scale.fileMegabytes(), 10 * scale.fileMegabytes()}) {
      Path input = lab.folder().resolve("exchanges.jsonl");
      Path output = lab.folder().resolve("verdicts.jsonl");
      ViolationDigest planted = write(input, megabytes * 1_000_000L);
      Samples speed = new Samples();
      Samples peak = new Samples();
      for (int round = 0; round < scale.longRounds(); round++) {
        ProcessBuilder command =
            MeasuredProcess.java(
                BenchCluster.HEAP_MEGABYTES, Main.class, "check", "--json", input.toString());
        long start = System.nanoTime();
        try (MeasuredProcess check = new MeasuredProcess(command.redirectOutput(output.toFile()))) {
          peak.add(peakUntilItEnds(check));
        }
        speed.add(Files.size(input) * 1e3 / (System.nanoTime() - start));
        read(output).mustEqual(planted, "check");
      }
      report.figure("check_mb_per_second." + megabytes + "mb", speed);
      report.figure("peak_resident_mb.check." + megabytes + "mb", peak);
    }
  }

  private static double peakUntilItEnds(MeasuredProcess child) throws InterruptedException {
    double peak = 0;
    while (!child.process().waitFor(20, TimeUnit.MILLISECONDS)) {
      try {
        peak = child.peakMegabytes();
      } catch (IOException expected) {
        // It ended just now, and the last reading stands.
      }
    }
    return peak;
  }

  private static ViolationDigest write(Path file, long bytes) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    String[] responses = new String[BAD_EVERY];
    for (int i = 0; i < responses.length; i++) {
      responses[i] = ChatExchange.response("llama", random, i == 0 ? 7 : -1);
    }
    ViolationDigest planted = new ViolationDigest();
    try (BufferedWriter out = Files.newBufferedWriter(file, UTF_8)) {
      long written = 0;
      for (int i = 0; written < bytes; i++) {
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
    return planted;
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
