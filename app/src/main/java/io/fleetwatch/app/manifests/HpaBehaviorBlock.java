package io.fleetwatch.app.manifests;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fleetwatch.app.config.Section;
import io.fleetwatch.streams.policies.ModelledHpa.Behavior;
import io.fleetwatch.streams.policies.ModelledHpa.Rate;
import io.fleetwatch.streams.policies.ModelledHpa.Rules;
import io.fleetwatch.streams.policies.ModelledHpa.Select;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.streams.study.Figures;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code behavior} block, which an HPA and a ScaledObject share. */
final class HpaBehaviorBlock {
  private static final String WINDOW = "stabilizationWindowSeconds";

  private HpaBehaviorBlock() {}

  static @Nullable Behavior read(Section parent) {
    Section block = parent.section("behavior");
    return block.isPresent()
        ? new Behavior(
            rules(block.section("scaleUp"), Rules.UP),
            rules(block.section("scaleDown"), Rules.DOWN))
        : null;
  }

  static void setWindow(ObjectNode parent, Knob knob, BigDecimal seconds) {
    parent
        .withObjectProperty("behavior")
        .withObjectProperty(knob == Knob.WINDOW ? "scaleUp" : "scaleDown")
        .put(WINDOW, seconds.toPlainString());
  }

  /** A Kubernetes quantity, such as {@code 500m}, of at least so much. */
  static Function<String, Double> quantity(double least) {
    return text -> {
      // A long exponent would be worked out digit by digit.
      boolean plain = text.matches("\\d{0,18}\\.?\\d{1,18}([eE][-+]?\\d{1,2}|[numkMGT]|[KMGT]i)?");
      double value = plain ? new Quantity(text).getNumericalAmount().doubleValue() : -1;
      if (value < least) {
        throw new IllegalArgumentException(
            "must be a quantity such as 10 or 500m, and at least " + Figures.number(least));
      }
      return value;
    };
  }

  private static Rules rules(Section section, Rules usual) {
    List<Rate> rates = section.sections("policies").stream().map(HpaBehaviorBlock::rate).toList();
    return new Rules(
        PolicyFormat.seconds(section, WINDOW, 0, 3600, usual.window()),
        section.choice("selectPolicy", Select.class).orElse(usual.select()),
        rates.isEmpty() ? usual.rates() : rates,
        section.optional("tolerance", quantity(0)).orElse(usual.tolerance()));
  }

  private static Rate rate(Section section) {
    PolicyFormat.require(section, "type value periodSeconds");
    return new Rate(
        PolicyFormat.oneOf(section, "type", "Pods", "Percent").equals("Percent"),
        section.integer("value", 1, ScalingModel.MOST_REPLICAS).orElse(1),
        PolicyFormat.seconds(section, "periodSeconds", 1, 1800, Duration.ZERO));
  }
}
