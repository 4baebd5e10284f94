package io.fleetwatch.producers.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeParserTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "2028-02-29T23:59:07Z",
        "2028-02-29t23:59:07z",
        "2028-02-29T23:59:07+00:00",
        "1835481547"
      })
  void theUsualFormReadsAsTheOthersDo(String text) {
    assertThat(new TimeParser().read(text, assumption -> {}))
        .isEqualTo(Instant.parse("2028-02-29T23:59:07Z"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-02-29T09:00:00Z",
        "2026-13-01T09:00:00Z",
        "2026-03-10T09:60:00Z",
        "0001-01-01T00:00:00Z"
      })
  void aTimeThatOnlyLooksUsualIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new TimeParser().read(text, assumption -> {}))
        .withMessageContaining(TimeParser.REMEDY);
  }
}
