package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A live study's time per run, in the real {@code serve}, as it grows tenfold. Ten small studies
 * are timed against one large one, so that a commit's fixed delay weighs the same on both.
 */
final class StudyScaling {
  private static final int TIMES = 10;

  private final LagService lag;
  private final CommittedReader<Trial> trials;
  private final CommittedReader<Ranking> rankings;

  private StudyScaling(
      LagService lag, CommittedReader<Trial> trials, CommittedReader<Ranking> rankings) {
    this.lag = lag;
    this.trials = trials;
    this.rankings = rankings;
  }

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    Samples small = new Samples();
    Samples large = new Samples();
    int runs = scale.studyRuns();
    try (LagService lag = new LagService(lab, "study", MeasuredProcess.THIS_BUILD);
        CommittedReader<Trial> trials = lag.reader(Topics.TRIALS);
        CommittedReader<Ranking> rankings = lag.reader(Topics.RANKINGS)) {
      StudyScaling studies = new StudyScaling(lag, trials, rankings);
      for (int round = -1; round < scale.longRounds(); round++) {
        double ofSmall = studies.microsPerRun("small" + round, TIMES, runs);
        double ofLarge = studies.microsPerRun("large" + round, 1, TIMES * runs);
        System.err.printf(
            "study, %s: %.0f and %.0f µs a run%n", RunSize.nameOf(round), ofSmall, ofLarge);
        if (round >= 0) {
          small.add(ofSmall);
          large.add(ofLarge);
        }
      }
    }
    report.figure("study_us_per_run." + runs + "_runs", small);
    report.figure("study_us_per_run." + TIMES * runs + "_runs", large);
    report.ratio(BenchReport.Ratio.STUDY_10X_COST, "runs", large.over(small));
  }

  /** From the moment that the runs appear until each has a settled trial. */
  private double microsPerRun(String name, int studies, int runs) throws Exception {
    List<String> names = IntStream.range(0, studies).mapToObj(i -> name + "-" + i).toList();
    lag.publish(() -> names.forEach(study -> StudyTraffic.send(study, runs, lag)));
    long start = System.nanoTime();
    Set<String> settled = new HashSet<>();
    BenchCluster.await(
        "the trials of " + name,
        Duration.ZERO,
        () -> {
          trials.poll(
              trial -> {
                if (trial.getSettled() && names.contains(trial.getStudy())) {
                  settled.add(trial.getRunId());
                }
              });
          return settled.size() == studies * runs;
        });
    double micros = (System.nanoTime() - start) / 1e3 / (studies * runs);
    verify(names);
    return micros;
  }

  private void verify(List<String> studies) throws Exception {
    Map<String, Ranking> latest = new HashMap<>();
    BenchCluster.await(
        "the planted winners of " + studies,
        Duration.ofMillis(100),
        () -> {
          rankings.readToEnd(ranking -> latest.put(ranking.getStudy(), ranking));
          return studies.stream()
              .map(latest::get)
              .allMatch(
                  r -> r != null && r.getSettled() && StudyTraffic.WINNER.equals(r.getWinner()));
        });
  }
}
