package io.fleetwatch.app.replay;

import io.fleetwatch.app.report.CapacityChart;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.elasticity.ScaleIns;
import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.lag.rules.LagWindows;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.streams.replay.ModelledDay;
import io.fleetwatch.streams.replay.ModelledWait;
import io.fleetwatch.streams.replay.PolicyReplay;
import io.fleetwatch.streams.replay.Yardstick;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One policy's replay without its steps, so that a sweep needs the memory of one. */
record PolicyFindings(
    String name,
    List<CountChange> decisions,
    List<ModelledDay> days,
    @Nullable LagSpread decisionLag,
    double longestWaitSeconds,
    Elasticity elasticity,
    ScaleIns scaleIns,
    CapacityChart chart) {

  static PolicyFindings of(String name, ScalingModel model, Yardstick yardstick) {
    PolicyReplay replay = PolicyReplay.of(model, yardstick);
    return new PolicyFindings(
        name,
        replay.decisions(),
        replay.days(),
        LagWindows.spread(replay.decisionLagSeconds()),
        replay.waits().stream().mapToDouble(ModelledWait::seconds).max().orElse(0),
        replay.elasticity(),
        ScaleIns.of(replay.steps()),
        CapacityChart.of(
            replay.steps(), yardstick.scene().from(), yardstick.scene().demand().end()));
  }
}
