package io.fleetwatch.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * The real {@code report} command, with its start-up, on two weeks of one fleet sampled every 15 s.
 * Load rises each hour and the autoscaler follows, except in one hour.
 */
final class ReportSpeed {
  private static final Instant START = Instant.parse("2026-06-01T00:00:00Z");
  private static final int HOURS = 14 * 24;
  private static final int DEAD_HOUR = 200;
  private static final int STEP_SECONDS = 15;
  private static final int STEPS_PER_HOUR = 3600 / STEP_SECONDS;
  private static final int RISE = 40;
  private static final int DECISION = RISE + 2;
  private static final int ARRIVAL = DECISION + 12;
  private static final int FALL = 140;
  private static final int SCALE_IN = FALL + 20;

  private ReportSpeed() {}

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    Path folder = Files.createDirectory(lab.folder().resolve("fortnight"));
    Path output = lab.folder().resolve("report.json");
    write(folder);
    Samples seconds = new Samples();
    Samples peak = new Samples();
    for (int round = 0; round < scale.longRounds(); round++) {
      MeasuredProcess.Ended run =
          MeasuredProcess.run(
              MeasuredProcess.fleetwatch("report", "--json", folder.toString()), output);
      JsonNode found = new ObjectMapper().readTree(output.toFile());
      if (found.path("episodes").size() != HOURS || found.at("/fleets/0/pages").asInt() != 1) {
        throw new IllegalStateException("The report lacks its planted episodes, or its one page");
      }
      seconds.add(run.seconds());
      peak.add(run.peakMegabytes());
    }
    report.figure("report_seconds.14_days", seconds);
    report.figure("peak_resident_mb.report", peak);
  }

  private static void write(Path folder) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    try (PrintWriter polls = table(folder, "capacity.csv");
        PrintWriter metrics = table(folder, "metrics.csv")) {
      polls.println("time,resource,desired,current,policy_load_threshold,policy_max_capacity");
      metrics.println("time,resource,signal,period_seconds,value");
      for (int step = 0; step < HOURS * STEPS_PER_HOUR; step++) {
        Instant time = START.plusSeconds((long) step * STEP_SECONDS);
        int phase = step % STEPS_PER_HOUR;
        boolean scaled = step / STEPS_PER_HOUR != DEAD_HOUR && phase < SCALE_IN;
        int desired = scaled && phase >= DECISION ? 4 : 2;
        int current = phase >= ARRIVAL ? desired : 2;
        double demand = (phase >= RISE && phase < FALL ? 36 : 16) + random.nextDouble(2);
        polls.println(time + ",llm/chat," + desired + "," + current + ",11,8");
        metrics.printf(Locale.ROOT, "%s,llm/chat,demand,15,%.2f%n", time, demand);
        metrics.printf(Locale.ROOT, "%s,llm/chat,load,15,%.2f%n", time, demand / current);
      }
    }
  }

  private static PrintWriter table(Path folder, String name) throws IOException {
    return new PrintWriter(folder.resolve(name).toFile(), StandardCharsets.UTF_8);
  }
}
