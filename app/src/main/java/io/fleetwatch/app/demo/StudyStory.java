package io.fleetwatch.app.demo;

import io.fleetwatch.app.study.StudyImport;
import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.aws.ActivityText;
import io.fleetwatch.producers.recordings.Poll;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.producers.recordings.RecordingWriter;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * A made-up study of four policies on two traffic mixes. Each wrong way to judge it has its own
 * favourite: the cheapest policy hardly scales, and another looks best on its better mix and by
 * availability, because it happened to get warm instances.
 */
public final class StudyStory {
  public static final String NAME = "simulated";

  private static final String RESOURCE = "endpoint/study/variant/AllTraffic";
  private static final int SPIKE = 300;
  private static final int LENGTH = 1200;
  private static final int SPACING = 1800;
  private static final int POLL = 10;
  private static final int TALLY = 30;
  private static final int NEVER = LENGTH;

  /** What one instance can serve in a second. */
  private static final int SERVED = 10;

  private static final int QUIET_RATE = 6;

  /** Traffic, in requests a second after the spike. */
  private record Mix(String name, int rate) {}

  private static final Mix CHAT = new Mix("chat", 16);
  private static final Mix DOCUMENTS = new Mix("documents", 36);

  /**
   * How a policy answers a mix: after how long, with what count, and how long that takes to come.
   */
  private record Script(String policy, Mix mix, int decision, int count, int provisioning) {
    int desired(int second) {
      return second >= SPIKE + decision ? count : 1;
    }

    int current(int second) {
      return desired(second - provisioning);
    }
  }

  private static final List<Script> SCRIPTS =
      List.of(
          new Script("tokens", CHAT, 5, 2, 145),
          new Script("tokens", DOCUMENTS, 7, 4, 173),
          new Script("concurrency", CHAT, 58, 2, 182),
          new Script("concurrency", DOCUMENTS, 66, 4, 194),
          new Script("gpu", CHAT, 45, 2, 35),
          new Script("gpu", DOCUMENTS, 110, 2, 40),
          new Script("invocations", CHAT, 167, 2, 283),
          new Script("invocations", DOCUMENTS, NEVER, 1, 0));

  public static final int TRIALS = SCRIPTS.size();

  private final List<Run> runs = new ArrayList<>();
  private final List<Poll> polls = new ArrayList<>();
  private final List<RequestTally> tallies = new ArrayList<>();
  private final List<Activity> activities = new ArrayList<>();

  private StudyStory() {}

  /** Writes the study's files into a folder, imports them, and returns the import's namespace. */
  public static String publish(Path folder, Instant now, EventSink sink) throws IOException {
    write(folder, now);
    StudyImport study = new StudyImport(NAME, Reading.of(List.of(folder)).recordings());
    study.publish(sink);
    return study.namespace();
  }

  /** Writes the files of a study that ended shortly before {@code now}. */
  public static void write(Path folder, Instant now) throws IOException {
    StudyStory study = new StudyStory();
    for (int i = 0; i < TRIALS; i++) {
      study.play(
          SCRIPTS.get(i),
          now.truncatedTo(ChronoUnit.MINUTES).minusSeconds((long) SPACING * (TRIALS - i)));
    }
    FleetId fleet = FleetId.newBuilder().setResource(RESOURCE).build();
    Recording recording =
        new Recording(
            fleet, study.runs, study.polls, study.tallies, List.of(), study.activities, List.of());
    RecordingWriter.write(List.of(recording), folder, RecordingWriter.Format.CSV);
  }

  private void play(Script script, Instant start) {
    String id = script.policy() + "-" + script.mix().name();
    runs.add(
        Run.newBuilder()
            .setRunId(id)
            .setStudy(NAME)
            .setConfig(script.policy())
            .setMix(script.mix().name())
            .setStart(start)
            .setSpike(start.plusSeconds(SPIKE))
            .setEnd(start.plusSeconds(LENGTH))
            .setPricePerHour(1.5)
            .build());
    for (int second = 0; second < LENGTH; second += POLL) {
      CapacityPoll counts =
          CapacityPoll.newBuilder()
              .setTime(start.plusSeconds(second))
              .setDesired(script.desired(second))
              .setCurrent(script.current(second))
              .build();
      polls.add(new Poll(counts, null));
    }
    for (int second = 0; second < LENGTH; second += TALLY) {
      tallies.add(tally(script, start, second));
    }
    if (script.decision() != NEVER) {
      activities.add(
          new ActivityText(
                  id,
                  start.plusSeconds(SPIKE).plusSeconds(script.decision()),
                  "Setting desired instance count to " + script.count() + ".",
                  "monitor alarm %1$s-high in state ALARM triggered policy %1$s"
                      .formatted(script.policy()),
                  "Successful",
                  null)
              .fromApplicationAutoScaling(List.of()));
    }
  }

  /** Whatever exceeds the capacity in service is slow. */
  private static RequestTally tally(Script script, Instant start, int from) {
    int rate = from >= SPIKE ? script.mix().rate() : QUIET_RATE;
    long breached = 0;
    for (int second = from; second < from + TALLY; second++) {
      breached += Math.max(0, rate - SERVED * script.current(second));
    }
    return RequestTally.newBuilder()
        .setTime(start.plusSeconds(from))
        .setTotal((long) rate * TALLY)
        .setBreached(breached)
        .build();
  }
}
