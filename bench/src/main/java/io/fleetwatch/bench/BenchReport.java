package io.fleetwatch.bench;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A run's results. Progress goes to standard error as they come in. */
final class BenchReport {
  /** The comparisons, with their targets. */
  enum Ratio {
    TAP_CPU_VS_NGINX(1.6, false),
    TAP_VS_NGINX(0.75, true),
    VS_NOOP_STREAMS(0.6, true),
    VS_FLINK_PER_CORE(1.1, true),
    /** Flink reads on two threads, which one Streams thread cannot match. */
    VS_FLINK(null, true),
    VS_RECORD_PER_TOKEN(30.0, true),
    LATENCY_VS_PASSTHROUGH(1.5, false),
    CHECK_VS_PARSE(0.5, true),
    FLEETS_10X_COST(1.3, false),
    FLEETS_VS_RELEASE(1 / 3.0, false),
    STUDY_10X_COST(1.3, false);

    private final @Nullable Double target;
    private final boolean higherIsBetter;

    Ratio(@Nullable Double target, boolean higherIsBetter) {
      this.target = target;
      this.higherIsBetter = higherIsBetter;
    }

    private String key() {
      return name().toLowerCase(Locale.ROOT).replace("10X", "10x");
    }

    private double merit(double value) {
      return higherIsBetter ? value : -value;
    }

    private boolean meets(Samples samples, double wanted) {
      return merit(samples.median()) >= merit(wanted);
    }

    private String verdict(Samples samples) {
      return target == null
          ? ""
          : "  target %s %s: %s"
              .formatted(
                  higherIsBetter ? ">=" : "<=",
                  rounded(target).stripTrailingZeros().toPlainString(),
                  meets(samples, target) ? "met" : "MISSED");
    }
  }

  private final String scale;
  private final Map<Ratio, Samples> ratios = new EnumMap<>(Ratio.class);
  private final Map<String, Samples> figures = new TreeMap<>();

  BenchReport(String scale) {
    this.scale = scale;
  }

  /** Notes one case of a ratio. The worst case is the one reported against the target. */
  void ratio(Ratio ratio, String scenario, Samples samples) {
    figure(ratio.key() + "." + scenario, samples);
    Comparator<Samples> merit = Comparator.comparingDouble(s -> ratio.merit(s.median()));
    ratios.merge(ratio, samples, (a, b) -> merit.compare(a, b) <= 0 ? a : b);
  }

  void figure(String name, Samples samples) {
    figures.put(name, samples);
    System.err.println(line(name, samples));
  }

  String json() {
    ObjectNode root = JsonNodeFactory.instance.objectNode().put("scale", scale);
    root.put("machine", machine());
    ObjectNode medians = root.putObject("ratios");
    ObjectNode targets = root.putObject("targets");
    ratios.forEach(
        (ratio, samples) -> {
          medians.put(ratio.key(), rounded(samples.median()).doubleValue());
          ObjectNode target = spread(targets.putObject(ratio.key()), samples);
          if (ratio.target != null) {
            target
                .put(ratio.higherIsBetter ? "at_least" : "at_most", ratio.target)
                .put("met", ratio.meets(samples, ratio.target));
          }
        });
    ObjectNode all = root.putObject("figures");
    figures.forEach((name, samples) -> spread(all.putObject(name), samples));
    return root.toPrettyString();
  }

  String table() {
    StringBuilder table = new StringBuilder(machine()).append("\nMedian (least to greatest)\n\n");
    figures.forEach((name, samples) -> table.append(line(name, samples)).append('\n'));
    ratios.forEach(
        (ratio, samples) ->
            table.append('\n').append(line(ratio.key(), samples)).append(ratio.verdict(samples)));
    return table.toString();
  }

  private static ObjectNode spread(ObjectNode node, Samples samples) {
    return node.put("median", rounded(samples.median()).doubleValue())
        .put("min", rounded(samples.quantile(0)).doubleValue())
        .put("max", rounded(samples.quantile(1)).doubleValue())
        .put("samples", samples.size());
  }

  private static String line(String name, Samples samples) {
    String median = "%-62s %10s".formatted(name, rounded(samples.median()).toPlainString());
    return samples.size() == 1
        ? median
        : "%s (%s to %s)"
            .formatted(
                median,
                rounded(samples.quantile(0)).toPlainString(),
                rounded(samples.quantile(1)).toPlainString());
  }

  private static BigDecimal rounded(double value) {
    return new BigDecimal(value, new MathContext(3));
  }

  private static String machine() {
    return "%d cores, %s %s, Java %s"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.version());
  }
}
