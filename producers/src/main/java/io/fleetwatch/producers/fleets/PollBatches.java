package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Packs polls that were read together into reports, each of which has one policy. */
public final class PollBatches {
  private static final int POLLS_PER_REPORT = 2000;

  private PollBatches() {}

  /**
   * The reports, in order. Each is complete up to the next one's first poll.
   *
   * @param template what all of them have in common
   * @param mark how far the last one is complete. With no polls, one report carries it
   */
  public static List<CapacityReport> of(
      CapacityReport template,
      List<CapacityPoll> polls,
      Function<CapacityPoll, FleetPolicy> policyAt,
      Instant mark) {
    List<CapacityReport> reports = new ArrayList<>();
    int from = 0;
    do {
      FleetPolicy policy = polls.isEmpty() ? null : policyAt.apply(polls.get(from));
      int to = from;
      while (to < polls.size()
          && to - from < POLLS_PER_REPORT
          && policyAt.apply(polls.get(to)).equals(policy)) {
        to++;
      }
      reports.add(
          CapacityReport.newBuilder(template)
              .setPolls(List.copyOf(polls.subList(from, to)))
              .setPolicy(policy)
              .setCompleteThrough(to < polls.size() ? polls.get(to).getTime() : mark)
              .build());
      from = to;
    } while (from < polls.size());
    return reports;
  }
}
