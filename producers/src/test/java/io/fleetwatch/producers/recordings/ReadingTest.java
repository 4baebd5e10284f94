package io.fleetwatch.producers.recordings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Trigger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ReadingTest {
  private static final Path STUDY = Path.of("../testdata/study/traps");
  private static final String RUNS =
      "run_id,resource,config,mix,start,end\na,chat,fast,heavy,2026-03-10T09:00:00Z,2026-03-10T09:20:00Z\n";
  private static final String POLLS =
      "time,resource,desired,current\n2026-03-10T09:00:00Z,chat,1,1\n";

  @TempDir Path folder;

  @BeforeEach
  void smallStudy() throws IOException {
    write("runs.csv", RUNS);
    write("capacity.csv", POLLS);
  }

  @Test
  void neitherFileNamesNorRowOrderNorRepeatsMatter(@TempDir Path copy) throws IOException {
    int n = 0;
    for (String name : List.of("runs.csv", "capacity.csv", "requests.csv", "capacity.csv")) {
      List<String> lines = new ArrayList<>(Files.readAllLines(STUDY.resolve(name)));
      Collections.shuffle(lines.subList(1, lines.size()), new Random(n));
      Files.write(copy.resolve("file" + n++), lines);
    }
    Files.copy(STUDY.resolve("activities.json"), copy.resolve("aws.txt"));
    Files.writeString(copy.resolve("README.md"), "run_id, resource, config, mix");

    Reading reading = Reading.of(List.of(copy));

    assertThat(reading.problems())
        .singleElement()
        .asString()
        .contains("README.md: left out for its name");
    assertThat(reading.recordings()).hasSize(1).isEqualTo(Reading.of(List.of(STUDY)).recordings());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          b,chat,c,m,2026-03-10T08:59:00Z,2026-03-10T09:01:00Z | FATAL | 2 | overlaps run b
          b,chat,c,m,2026-03-10T10:00:00Z,2026-03-10T09:30:00Z | FATAL | 3 | before its start
          a,chat,c,m,2026-03-10T10:00:00Z,2026-03-10T10:30:00Z | FATAL | 3 | run a is also at
          b,chat,,m,2026-03-10T10:00:00Z,2026-03-10T10:30:00Z  | FATAL | 3 | config has no value
          b,chat,c,m,2026-03-10T09:20:00Z,2026-03-10T09:40:00Z | ERROR | 3 | all lie outside it
          b,caht,c,m,2026-03-10T09:00:00Z,2026-03-10T09:20:00Z | ERROR | 3 | no capacity row names "caht"
          """)
  void namesTheFileLineAndCauseOfAWrongRun(String row, Severity severity, int line, String cause)
      throws IOException {
    Path runs = write("runs.csv", RUNS + row);

    assertOnly(severity, runs, line, cause);
  }

  @Test
  void namesAMissingColumn() throws IOException {
    Path file = write("capacity-2.csv", "Polls\ntime,resource,current\n1773133200,chat,1");

    assertOnly(Severity.FATAL, file, 2, "missing column desired");
  }

  @Test
  void namesBothOfTwoRowsThatDisagree() throws IOException {
    Path file =
        write(
            "requests.csv",
            "time,resource,total,breached\n1773133200,chat,9,1\n1773133200,chat,9,2");

    assertOnly(Severity.ERROR, file, 3, "same time and fleet as " + file + ", line 2");
  }

  @Test
  void warnsOfRowsThatNoRunUses() throws IOException {
    Path file = write("requests.csv", "time,resource,total,breached\n1773133200,Chat,9,1");

    assertOnly(Severity.WARNING, file, 2, "no run is on \"Chat\"");
  }

  @Test
  void warnsOfARunWithoutThePriceThatOthersHave() throws IOException {
    write(
        "more-runs.csv",
        "run_id,resource,config,mix,start,end,price_per_hour\nb,chat,c,m,1773130000,1773130100,9");
    write("more-polls.csv", "time,resource,desired,current\n1773130000,chat,1,1");

    assertOnly(Severity.WARNING, folder.resolve("runs.csv"), 2, "its price is 1");
  }

  @Test
  void warnsOfNamesThatDifferOnlyInCase() throws IOException {
    Path file = write("runs.csv", RUNS + "b,chat,Fast,heavy,1773140000,1773140100");
    write("more-polls.csv", "time,resource,desired,current\n1773140000,chat,1,1");

    assertOnly(Severity.WARNING, file, 3, "config \"Fast\" counts apart from \"fast\"");
  }

  @Test
  void namesWhereActivitiesAreCutShort() throws IOException {
    Path file = write("activities.json", "{\n \"ScalingActivities\": [\n  {\"ActivityId\": \"1\",");

    assertOnly(Severity.FATAL, file, 3, "not valid JSON");
  }

  @Test
  void refusesToGuessTheRegionOfARun() throws IOException {
    write(
        "capacity.csv",
        "time,resource,region,desired,current\n1773133200,chat,eu,1,1\n1773133200,chat,us,2,2");

    assertThat(read().problems().get(0).toString())
        .contains("runs.csv, line 2", "chat in eu or chat in us");
  }

  @Test
  void readsAFleetThatNeverScaledAndSetsExchangesAside() throws IOException {
    write("activities.json", "{\"ScalingActivities\": []}");
    Path exchanges = write("x.jsonl", "{\"id\":\"1\",\"request\":{},\"response\":{}}");

    assertThat(read().problems()).singleElement().asString().endsWith("holds no rows");
    assertThat(read().exchangeFiles()).containsExactly(exchanges);
  }

  @Test
  void matchesAGroupsActivitiesToItsBareNameAndTimesThemByTheirCause() throws IOException {
    writeGroupActivity();

    Recording recording = read().recordings().get(0);

    assertThat(read().recordings()).hasSize(1);
    assertThat(recording.activities())
        .extracting(
            Activity::getTime, Activity::getTrigger, Activity::getDesired, Activity::getStatus)
        .containsExactly(
            tuple(
                Instant.parse("2026-03-10T09:05:05Z"),
                Trigger.POLICY,
                3,
                ActivityStatus.SUCCESSFUL));
  }

  @ParameterizedTest
  @EnumSource
  void whatIsWrittenReadsBackTheSame(RecordingWriter.Format format, @TempDir Path out)
      throws IOException {
    writeGroupActivity();
    write(
        "runs.csv",
        """
        {"run_id": "007", "resource": "chat", "account": "012345678901", "config": "=1+1", \
        "mix": "'@a,\\"b\\"\\nc", "family": "#1", "start": 1773133200.25, "end": 1773134400, \
        "price_per_hour": 1.408, "policy_max_capacity": 4, "policy_threshold_inclusive": true}
        """);
    write("more.csv", "time,resource,desired,current,policy_name\n1773133210,chat,,1,-p");
    write(
        "metrics.csv", "time,resource,signal,period_seconds,value\n1773133200,chat,load,60,-1e-7");
    write("alarms.csv", "time,resource,alarm,firing\n1773133200,chat,high,true");
    write(
        "not-scaled.json",
        """
        [{"ActivityId": "2", "ResourceId": "chat", "Description": "Attempting to scale",
          "Cause": "monitor alarm a in state ALARM triggered policy p", "StartTime": 1773133300.5,
          "StatusCode": "Failed", "NotScaledReasons": [{"Code": "AlreadyAtMaxCapacity"}]}]
        """);
    Reading original = Reading.of(List.of(folder, STUDY));

    RecordingWriter.write(original.recordings(), out, format);

    assertThat(original.problems()).allMatch(problem -> problem.severity() == Severity.NOTE);
    Reading again = Reading.of(List.of(out));
    assertThat(again.recordings()).isEqualTo(original.recordings());
    assertThat(again.problems()).allMatch(problem -> problem.severity() == Severity.NOTE);
    if (format == RecordingWriter.Format.CSV) {
      assertThat(out.resolve("runs.csv")).content().contains("'007,", ",'=1+1,", ",'012345678901");
    }
  }

  @Test
  void namesEveryFileThatItPassesOver() throws IOException {
    Files.createSymbolicLink(folder.resolve("gone.csv"), folder.resolve("nowhere"));
    write(".requests.csv", "time,resource,total,breached\n1773133200,chat,9,1");
    write("notes.txt", "Ask about the second run.");
    write("other.json", "{\"a\": 1}");

    assertThat(read().problems())
        .extracting(p -> p.severity() + " " + Path.of(p.place().file()).getFileName())
        .containsExactly(
            "NOTE .requests.csv", "WARNING gone.csv", "NOTE notes.txt", "WARNING other.json");
  }

  @Test
  void refusesByNameTheFileThatMemoryCannotHold() throws IOException {
    Path large = write("more.csv", POLLS + "1773133200,chat,1,1\n".repeat(20_000));

    Reading reading =
        new FileSorter(new MemoryBudget(16 << 20).lease(), null).read(List.of(folder));

    assertThat(reading.problems())
        .extracting(Problem::severity, Problem::place)
        .containsExactly(tuple(Severity.FATAL, Place.of(large.toString())));
  }

  private void writeGroupActivity() throws IOException {
    String page =
        """
        {"Activities": [{"ActivityId": "1", "AutoScalingGroupName": "chat", "StatusCode": "%s",
          "AutoScalingGroupARN": "arn:aws:autoscaling:eu-west-1:012345678901:autoScalingGroup:x",
          "Description": "Launching a new EC2 instance", "StartTime": "2026-03-10T09:05:20.1Z",
          "Cause": "At 2026-03-10T09:05:05Z a monitor alarm high in state ALARM triggered policy \
        up changing the desired capacity from 1 to 3."}]}
        """;
    write("activities.json", page.formatted("successful.") + page.formatted("PreInService"));
  }

  private void assertOnly(Severity severity, Path file, int line, String cause) {
    assertThat(read().problems())
        .singleElement()
        .satisfies(
            problem -> {
              assertThat(problem.cause()).contains(cause);
              assertThat(problem.place()).isEqualTo(new Place(file.toString(), line));
              assertThat(problem.severity()).isEqualTo(severity);
            });
  }

  private Reading read() {
    return Reading.of(List.of(folder));
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
