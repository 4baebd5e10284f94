package io.fleetwatch.app.probe;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.simulator.llm.LlmQuirks;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import io.fleetwatch.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReleaseGateTest {
  @TempDir private static Path folder;
  private static Path saved;

  @BeforeAll
  static void save() {
    saved = folder.resolve("release.json");
    assertThat(probe(1, new LlmQuirks(), "--save", saved).out())
        .contains("Saved its answers", "PASS");
  }

  @Test
  void passesTheSameModelUnderAnotherFingerprint() {
    Cli run = probe(1, new LlmQuirks().fingerprint("next").weightError(0.02), "--against", saved);

    assertThat(run.code()).as(run.out()).isZero();
    assertThat(run.out()).contains("The fingerprint was simulated, and is now next.");
  }

  @ParameterizedTest
  @CsvSource({"1, 0.3, '', quantisation", "2, 0, '', weights", "1, 0, 'Be brief. ', template"})
  void failsAnotherModelAndNamesTheLikelyCause(
      long weights, double error, String template, String cause) {
    Cli run =
        probe(
            weights,
            new LlmQuirks().weightError(error).template(template),
            "--against",
            saved,
            "--json");

    assertThat(run.code()).as(run.out()).isEqualTo(1);
    assertThat(run.jsonLines().get(0).at("/drift/cause").asText()).isEqualTo(cause);
  }

  @Test
  void neitherPassesNorSavesAServerThatShowsNothing() throws IOException {
    String before = Files.readString(saved);

    Cli run = probe(1, new LlmQuirks().ignoring("logprobs"), "--against", saved, "--save", saved);

    assertThat(run.code()).as(run.out()).isEqualTo(3);
    assertThat(saved).hasContent(before);
  }

  @Test
  void looksForLeaksAsWellUnlessToldNotTo() {
    try (SimulatedLlm server =
        new SimulatedLlm("sim", 1, Duration.ZERO, new LlmQuirks().ignoring("temperature"))) {
      Cli run =
          Cli.run(
              "probe",
              "--url",
              server.uri(),
              "--against",
              saved,
              "--requests",
              2,
              "--waves",
              0,
              "--max-tokens",
              16,
              "--save-wave",
              folder.resolve("wave.json"));

      assertThat(run.code()).as(run.out()).isEqualTo(1);
      assertThat(run.out()).contains("Distance from the saved release: 0.000", "violations in");
    }
  }

  @Test
  void readsAFileThatAnEditorHasSavedAnew() throws IOException {
    String pretty =
        new ObjectMapper().readTree(saved.toFile()).toPrettyString().replace("\n", "\r\n");
    Path file = Files.writeString(folder.resolve("edited.json"), pretty, UTF_16);

    assertThat(probe(1, new LlmQuirks(), "--against", file).code()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      (?s).*                | ''                | did not write it
      (?s).{200}$           | ''                | damaged
      (?s).*                | [1]               | did not write it
      fleetwatch-release    | fleetwatch-wave   | did not write it
      "version":1           | "version":2       | newer Fleetwatch
      /chat/                | /                 | route
      "prompts":"           | "prompts":"0      | other prompts
      "logprobs":\\[-      | "logprobs":[-1    | checksum
      "answers":            | "answers":0,"x":  | checksum
      "saved_at":"          | "saved_at":"x     | saved_at
      """)
  void refusesADamagedOrForeignFileBeforeSendingAnything(
      String pattern, String replacement, String words) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("bad.json"), Files.readString(saved).replaceFirst(pattern, replacement));

    Cli run = Cli.run("probe", "--url", "http://127.0.0.1:" + Ports.free(), "--against", file);

    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains("--against", file.toString(), words).doesNotContain("probing");
  }

  @Test
  void refusesFilesThatItCannotUse() {
    for (List<Object> flags :
        List.<List<Object>>of(
            List.of("--against", folder),
            List.of("--replay", saved),
            List.of("--save", folder.resolve("no/such")),
            List.of("--compare-only"),
            List.of("--least-effect", "NaN"))) {
      Cli run =
          Cli.run(
              Stream.concat(
                      Stream.of("probe", "--url", "http://127.0.0.1:" + Ports.free()),
                      flags.stream())
                  .toArray());

      assertThat(run.code()).as(run.err()).isEqualTo(2);
      assertThat(run.err()).contains(flags.get(0).toString());
    }
  }

  private static Cli probe(long weights, LlmQuirks quirks, Object... options) {
    try (SimulatedLlm server = new SimulatedLlm("sim", weights, Duration.ZERO, quirks)) {
      return Cli.run(
          Stream.concat(
                  Stream.of("probe", "--compare-only", "--url", server.uri()), Stream.of(options))
              .toArray());
    }
  }
}
