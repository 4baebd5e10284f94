package io.fleetwatch.bench.scorecard;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command behind {@code bench/scorecard}. */
@Command(
    name = "bench/scorecard",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    subcommands = FleetDayStory.class,
    description = "Scores the alert rules on seeded simulations. Exits 1 if a target is missed.")
public final class Scorecard implements Callable<Integer> {
  enum Part {
    FLEETS,
    TOKENS,
    DRIFT
  }

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description = "Run some of: ${COMPLETION-CANDIDATES}.")
  Set<Part> parts = EnumSet.allOf(Part.class);

  @Option(names = "--seed", description = "The first seed. Each day or trial takes the next.")
  long seed = 1_000_000;

  @Option(names = "--json", description = "Print one JSON object rather than tables.")
  boolean json;

  @Mixin FleetCard.Size fleets = new FleetCard.Size();
  @Mixin TokenCard.Size tokens = new TokenCard.Size();

  @Mixin DriftCard.Size drift = new DriftCard.Size();

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Scorecard()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    ObjectNode all = JsonNodeFactory.instance.objectNode().put("seed", seed);
    boolean met = true;
    for (Part part : EnumSet.copyOf(parts)) {
      Card card =
          switch (part) {
            case FLEETS -> FleetCard.play(seed, fleets);
            case DRIFT -> DriftCard.play(seed, drift);
            case TOKENS -> TokenCard.play(seed, tokens);
          };
      met &= card.meetsTargets();
      all.set(word(part), card.json());
      if (!json) {
        System.out.println(card.text());
      }
    }
    if (json) {
      System.out.println(all.toPrettyString());
    }
    return met ? 0 : 1;
  }

  static String line(String format, Object... values) {
    return String.format(Locale.ROOT, format, values).stripTrailing() + "\n";
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
