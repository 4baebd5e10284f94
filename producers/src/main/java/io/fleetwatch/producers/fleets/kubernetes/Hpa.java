package io.fleetwatch.producers.fleets.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.fleets.kubernetes.ApiObject.Condition;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A HorizontalPodAutoscaler of {@code autoscaling/v2}. */
record Hpa(ApiObject object) {
  /** The period of the default scale-up policies. */
  private static final int USUAL_RATE_PERIOD = 15;

  private static final String SCALE_UP = "/spec/behavior/scaleUp";

  List<HpaMetric> metrics() {
    return HpaMetric.of(object);
  }

  int min() {
    return Objects.requireNonNullElse(object.count("/spec/minReplicas"), 1);
  }

  @Nullable Integer max() {
    return object.count("/spec/maxReplicas");
  }

  BigDecimal tolerance(double clusters) {
    JsonNode own = object.json().at(SCALE_UP + "/tolerance");
    return own.isValueNode() ? HpaMetric.quantity(own) : BigDecimal.valueOf(clusters);
  }

  @Nullable Integer stabilizationSeconds() {
    Integer window = object.count(SCALE_UP + "/stabilizationWindowSeconds");
    return window == null || window == 0 ? null : window;
  }

  /** How long its rate limits may keep it from a further step, if longer than they usually do. */
  @Nullable Integer cooldownSeconds() {
    return object
        .json()
        .at(SCALE_UP + "/policies")
        .valueStream()
        .map(policy -> policy.path("periodSeconds").asInt())
        .filter(period -> period > USUAL_RATE_PERIOD)
        .max(Comparator.naturalOrder())
        .orElse(null);
  }

  /** The second in which it last changed the desired count. */
  @Nullable Instant lastScaled() {
    return object.time("/status/lastScaleTime");
  }

  /** The desired count as its last sync found it. */
  int countBeforeSync() {
    return object.json().at("/status/currentReplicas").asInt();
  }

  /** The desired count as its last sync left it. */
  int countAfterSync() {
    return object.json().at("/status/desiredReplicas").asInt();
  }

  /**
   * Whether its last sync got as far as the metrics. If not, the status may still hold old ones.
   */
  boolean readsMetrics() {
    return object.condition("ScalingActive").isTrue() && !object.condition("AbleToScale").isFalse();
  }

  Optional<String> scaledObjectName() {
    return object
        .json()
        .at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> owner.path("kind").asText().equals("ScaledObject"))
        .map(owner -> owner.path("name").asText())
        .findFirst();
  }

  /**
   * In the order of a sync, since one that stops early leaves the later conditions as they were.
   */
  Optional<Hold> hold() {
    Condition able = object.condition("AbleToScale");
    Condition active = object.condition("ScalingActive");
    Condition limited = object.condition("ScalingLimited");
    if (able.isFalse()) {
      return Hold.of(AutoscalerReason.CANNOT_SCALE, able);
    } else if (active.isFalse()) {
      return Hold.of(
          isOffAtZero() ? AutoscalerReason.SUSPENDED : AutoscalerReason.METRIC_UNAVAILABLE, active);
    } else if (object.text(SCALE_UP + "/selectPolicy").equals("Disabled")) {
      return Optional.of(
          new Hold(AutoscalerReason.SUSPENDED, "behavior.scaleUp.selectPolicy is Disabled"));
    } else if (limited.reason().equals("TooManyReplicas")) {
      return Hold.of(AutoscalerReason.AT_MAXIMUM, limited);
    } else if (limited.reason().equals("ScaleUpLimit")) {
      return Hold.of(AutoscalerReason.RATE_LIMITED, limited);
    } else if (able.reason().equals("ScaleUpStabilized")) {
      return Hold.of(AutoscalerReason.STABILIZING, able);
    }
    return Optional.empty();
  }

  boolean isOffAtZero() {
    return object.condition("ScalingActive").reason().equals("ScalingDisabled");
  }
}
