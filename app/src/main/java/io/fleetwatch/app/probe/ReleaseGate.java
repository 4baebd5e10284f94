package io.fleetwatch.app.probe;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.probe.ProbeRunner.Subject;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.producers.probe.Examiner;
import io.fleetwatch.producers.probe.Leak;
import io.fleetwatch.producers.probe.ReleaseFile;
import io.fleetwatch.producers.probe.Wave;
import io.fleetwatch.producers.probe.WaveFile;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.streams.drift.DriftRule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Puts each of one command's targets through the checks that were asked for, and writes their
 * files.
 */
public final class ReleaseGate {
  /**
   * What to do with each target.
   *
   * @param load whether to look for leaks
   * @param replay a wave to send in place of the usual load
   * @param against a release to compare with
   * @param save where to keep the first target's answers, with which later targets are then
   *     compared
   * @param waveFile where to keep the first leak's wave; null for a new temporary file
   */
  public record Checks(
      boolean load,
      @Nullable Wave replay,
      @Nullable AnswerSheet against,
      DriftRule rule,
      @Nullable Path save,
      @Nullable Path waveFile) {}

  private final ProbeRunner runner;
  private final Checks checks;
  private @Nullable AnswerSheet reference;
  private @Nullable Path save;
  private @Nullable Path waveFile;

  public ReleaseGate(ProbeRunner runner, Checks checks) {
    this.runner = runner;
    this.checks = checks;
    this.reference = checks.against;
    this.save = checks.save;
    this.waveFile = checks.waveFile;
  }

  public TargetReport check(Subject subject) throws InterruptedException {
    TargetReport report = new TargetReport(subject);
    Examiner examiner =
        new Examiner(subject.target(), subject.profile(), subject.plan(), runner.clock());
    AnswerSheet sheet = null;
    if (reference != null || save != null) {
      runner.progress().accept("asking " + subject.target().name() + " the fixed prompts");
      sheet = examiner.examine(false).get(0);
    }
    String failure = examiner.failure();
    if (checks.load) {
      ProbeResult result =
          checks.replay == null ? runner.probe(subject) : runner.replay(subject, checks.replay);
      report.add(result);
      Leak leak = result.findings.waves().leak();
      if (leak != null) {
        keep(leak, subject, report);
      }
    }
    if (sheet != null && reference != null) {
      report.add(new ReleaseComparison(checks.rule, reference, sheet, failure));
    }
    if (sheet != null && save != null) {
      keep(sheet, save, failure, subject, report);
    }
    return report;
  }

  /** A release that failed would make a bad standard, and would overwrite a good one. */
  private void keep(
      AnswerSheet sheet,
      Path file,
      @Nullable String failure,
      Subject subject,
      TargetReport report) {
    OptionalDouble noise = DriftRule.noise(sheet);
    if (noise.isEmpty()) {
      report.judge(ProbeVerdict.INCONCLUSIVE, ReleaseComparison.tooFew(failure));
    } else if (noise.getAsDouble() > DriftRule.UNSTABLE_NOISE) {
      report.judge(
          ProbeVerdict.INCONCLUSIVE,
          String.format(
              Locale.ROOT,
              "the server is %.3f from itself in other batches, which is no honest noise. Aim at one replica.",
              noise.getAsDouble()));
    } else if (report.verdict() != ProbeVerdict.FAIL) {
      try {
        ReleaseFile.write(file, sheet, subject.target().chat());
      } catch (IOException e) {
        throw new UserError("--save: can't write " + file + ": " + Failures.describe(e), e);
      }
      report.wrote(
          "saved",
          file,
          String.format(
              Locale.ROOT, "Saved its answers in %s. Own noise: %.3f.", file, noise.getAsDouble()));
      if (!checks.load && reference == null) {
        report.judge(ProbeVerdict.PASS, "the release is saved. It was not tested for leaks.");
      }
      reference = reference == null ? sheet : reference;
      save = null;
      return;
    }
    report.note("Its answers were not saved.");
  }

  /** The finding matters more than its file, so a failure to write is only noted. */
  private void keep(Leak leak, Subject subject, TargetReport report) {
    try {
      Path file = waveFile != null ? waveFile : Files.createTempFile("fleetwatch-wave-", ".json");
      WaveFile.write(
          file, leak.wave(), LeakText.of(leak), subject.plan().model(), subject.target().chat());
      waveFile = null;
      report.wrote("wave_file", file, "The wave is in " + file + ". Send it again with --replay.");
    } catch (IOException e) {
      report.note("The wave could not be saved: " + Failures.describe(e));
    }
  }
}
