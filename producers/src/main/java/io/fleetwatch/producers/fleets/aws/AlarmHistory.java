package io.fleetwatch.producers.fleets.aws;

import static io.fleetwatch.producers.aws.AwsCallException.calling;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import software.amazon.awssdk.services.cloudwatch.model.AlarmHistoryItem;
import software.amazon.awssdk.services.cloudwatch.model.HistoryItemType;

/** The history of CloudWatch's alarms. */
record AlarmHistory(AwsClients aws) {
  private static final ObjectMapper JSON = new ObjectMapper();

  List<AlarmTransition> transitions(String alarm, Instant since) {
    return calling(
        "cloudwatch:DescribeAlarmHistory",
        () ->
            aws
                .cloudWatch()
                .describeAlarmHistoryPaginator(
                    r ->
                        r.alarmName(alarm)
                            .historyItemType(HistoryItemType.STATE_UPDATE)
                            .startDate(since))
                .alarmHistoryItems()
                .stream()
                .flatMap(AlarmHistory::transition)
                .toList());
  }

  /** A move between OK and INSUFFICIENT_DATA is none. */
  static Stream<AlarmTransition> transition(AlarmHistoryItem item) {
    JsonNode data;
    try {
      data = JSON.readTree(Objects.toString(item.historyData(), ""));
    } catch (JsonProcessingException e) {
      // The breakdown of one episode is not worth the rest of the history.
      return Stream.empty();
    }
    boolean before = "ALARM".equals(data.at("/oldState/stateValue").asText());
    boolean after = "ALARM".equals(data.at("/newState/stateValue").asText());
    return before == after
        ? Stream.empty()
        : Stream.of(
            AlarmTransition.newBuilder()
                .setAlarm(item.alarmName())
                .setTime(item.timestamp())
                .setFiring(after)
                .build());
  }
}
