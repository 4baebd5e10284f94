package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;

import io.fleetwatch.producers.probe.ReleaseFile;
import io.fleetwatch.producers.probe.Wave;
import io.fleetwatch.producers.probe.WaveFile;
import io.fleetwatch.schemas.drift.AnswerSheet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Any saved wave or release is refused, or is the same when it is saved and read again. */
public final class ProbeFileFuzzer {
  private ProbeFileFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    Path file = InputFiles.write("probe.json", bytes);
    Path again = file.resolveSibling("again.json");
    Optional<Wave> wave = Optional.empty();
    Optional<AnswerSheet> release = Optional.empty();
    try {
      wave = Optional.of(WaveFile.read(file, true));
    } catch (IOException e) {
      Invariants.checkRefusal(e.getMessage());
    }
    try {
      release = Optional.of(ReleaseFile.read(file, true));
    } catch (IOException e) {
      Invariants.checkRefusal(e.getMessage());
    }
    if (wave.isPresent()) {
      WaveFile.write(again, wave.get(), "", null, true);
      require(WaveFile.read(again, true).equals(wave.get()), "a wave is saved whole");
    }
    if (release.isPresent()) {
      ReleaseFile.write(again, release.get(), true);
      require(ReleaseFile.read(again, true).equals(release.get()), "a release is saved whole");
    }
  }
}
