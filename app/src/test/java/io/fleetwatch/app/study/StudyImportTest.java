package io.fleetwatch.app.study;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StudyImportTest {
  @ParameterizedTest
  @CsvSource({"traps,import-9c9cfca6", "wrong-winner,import-f82c766b"})
  void filesKeepTheNamespaceThatTheFirstReleaseGaveThem(String study, String namespace) {
    assertThat(new StudyImport("import", read(study)).namespace()).isEqualTo(namespace);
  }

  @Test
  void namesARowThatWouldBecomeADeadLetter() {
    List<Recording> recordings = read("traps");
    assertThat(StudyImport.firstRefusal(recordings, Instant.now())).isEmpty();

    recordings.get(0).runs().get(0).setConfig("c".repeat(300));

    assertThat(StudyImport.firstRefusal(recordings, Instant.now()).orElseThrow())
        .contains("config has 300 characters");
  }

  private static List<Recording> read(String study) {
    return Reading.of(List.of(Path.of("../testdata/study", study))).recordings();
  }
}
