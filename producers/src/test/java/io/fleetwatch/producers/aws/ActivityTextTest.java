package io.fleetwatch.producers.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Trigger;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActivityTextTest {
  private static final Instant START = Instant.parse("2026-03-02T12:00:30Z");
  private static final String BY_ALARM =
      "monitor alarm too busy in state ALARM triggered policy add two";

  @ParameterizedTest
  @CsvSource({
    "Setting desired instance count to 12., 12",
    "Setting desired count to 0., 0",
    "Setting desired copy count to 3, 3",
    "Setting min capacity to 5 and max capacity to 10,",
    "Setting max capacity to 10,",
    "Setting desired count to 99999999999.,",
    ","
  })
  void findsTheCountInTheDescription(String description, Integer desired) {
    assertThat(
            text(description, BY_ALARM, "Successful")
                .fromApplicationAutoScaling(List.of())
                .getDesired())
        .isEqualTo(desired);
  }

  @ParameterizedTest
  @CsvSource({
    BY_ALARM + ", POLICY, too busy, add two",
    "scheduled action name morning was triggered, SCHEDULE,,",
    "minimum capacity was set to 4, OTHER,,",
    "monitor alarm idle in state OK triggered policy shrink, OTHER,,",
    ", OTHER,,"
  })
  void onlyAnAlarmMakesItThePolicys(String cause, Trigger trigger, String alarm, String policy) {
    assertThat(text(null, cause, "Pending").fromApplicationAutoScaling(List.of()))
        .extracting(Activity::getTrigger, Activity::getAlarm, Activity::getPolicy)
        .containsExactly(trigger, alarm, policy);
  }

  @Test
  void aReasonNotToScaleIsNoFailureAndAsksForNothing() {
    Activity activity =
        text("Setting desired count to 4.", BY_ALARM, "Failed")
            .fromApplicationAutoScaling(List.of("AlreadyAtMaxCapacity"));

    assertThat(activity)
        .extracting(Activity::getStatus, Activity::getDesired, Activity::getStatusMessage)
        .containsExactly(ActivityStatus.NOT_SCALED, null, "AlreadyAtMaxCapacity");
  }

  @Test
  void eachChangeInAGroupsCauseHasItsOwnTimeAndAsker() {
    String cause =
        """
        At 2026-03-02T11:59:58Z a scheduled action update of AutoScalingGroup constraints to min: 2, \
        max: 9, desired: 2 changing the desired capacity from 1 to 2.  At 2026-03-02T12:00:11Z a %s \
        changing the desired capacity from 2 to 4.  At 2026-03-02T12:00:27Z an instance was started in \
        response to a difference between desired and actual capacity, increasing the capacity from 1 to 4.\
        """
            .formatted(BY_ALARM);

    assertThat(text(null, cause, "PreInService").fromEc2AutoScaling())
        .extracting(
            Activity::getActivityId,
            Activity::getTime,
            Activity::getTrigger,
            Activity::getPolicy,
            Activity::getPreviousDesired,
            Activity::getDesired)
        .containsExactly(
            tuple("id", START.minusSeconds(32), Trigger.SCHEDULE, null, 1, 2),
            tuple("id#2", START.minusSeconds(19), Trigger.POLICY, "add two", 2, 4));
  }

  @Test
  void aLaunchToMakeUpADifferenceIsARetryAndAsksForNothing() {
    String cause =
        "At 2026-03-02T12:00:27Z an instance was started in response to a difference between desired"
            + " and actual capacity, increasing the capacity from 3 to 4.";

    assertThat(text(null, cause, "Cancelled").fromEc2AutoScaling())
        .extracting(
            Activity::getTime, Activity::getTrigger, Activity::getDesired, Activity::getStatus)
        .containsExactly(tuple(START, Trigger.RETRY, null, ActivityStatus.OVERRIDDEN));
  }

  private static ActivityText text(String description, String cause, String status) {
    return new ActivityText("id", START, description, cause, status, null);
  }
}
