package io.fleetwatch.bench;

import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code bench/run}. */
@Command(
    name = "bench/run",
    mixinStandardHelpOptions = true,
    description =
        "Measures Fleetwatch beside its alternatives. Fails if any finds other violations.")
public final class Bench implements Callable<Integer> {
  enum Part {
    TOKENS,
    LATENCY,
    TAP,
    WEBHOOK,
    CHECK,
    REPORT,
    FLEETS,
    STUDY
  }

  @Option(names = "--quick", description = "Fewer and shorter rounds.")
  boolean quick;

  @Option(names = "--smoke", description = "Only see that it all works. The figures mean nothing.")
  boolean smoke;

  @Option(names = "--json", description = "Print one JSON object rather than a table.")
  boolean json;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description = "Run some of: tokens, latency, tap, webhook, check, report, fleets, study.")
  Set<Part> parts = EnumSet.allOf(Part.class);

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    RunSize scale = smoke ? RunSize.SMOKE : quick ? RunSize.QUICK : RunSize.FULL;
    BenchReport report = new BenchReport(scale.name());
    try (BenchCluster lab = new BenchCluster()) {
      for (Part part : EnumSet.copyOf(parts)) {
        switch (part) {
          case TOKENS -> Throughput.measure(lab, scale, report);
          case LATENCY -> DetectionLatency.measure(lab, scale, report);
          case TAP -> TapComparison.measure(lab, scale, report);
          case WEBHOOK -> WebhookDelay.measure(lab, scale, report);
          case CHECK -> CheckSpeed.measure(lab, scale, report);
          case REPORT -> ReportSpeed.measure(lab, scale, report);
          case STUDY -> StudyScaling.measure(lab, scale, report);
          case FLEETS -> FleetScaling.measure(lab, scale, report);
        }
      }
    }
    System.out.println(json ? report.json() : report.table());
    return 0;
  }
}
