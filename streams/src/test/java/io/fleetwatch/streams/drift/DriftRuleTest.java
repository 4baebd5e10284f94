package io.fleetwatch.streams.drift;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.streams.drift.Drift.Cause;
import io.fleetwatch.streams.drift.Drift.Finding;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DriftRuleTest {
  private final DriftRule rule = new DriftRule(DriftRule.DEFAULT_LEAST_EFFECT);

  @ParameterizedTest
  @CsvSource({
    "0, 0, SAME,",
    "0, 0.2, SAME,",
    "0.05, 0, SAME,",
    "0.3, 0, DIFFERENT, QUANTISATION",
    "0.3, 0.2, DIFFERENT, QUANTISATION",
    "2, 0.05, DIFFERENT, WEIGHTS",
    "0, 1.5, UNCLEAR,"
  })
  void accusesOnlyADifferenceBeyondNoiseAndTheLeastEffect(
      double error, double noise, Finding finding, Cause cause) {
    Drift drift = rule.compare(Sheets.sheet("a", 0, noise, 0), Sheets.sheet("b", error, noise, 0));

    assertThat(drift.finding()).as(drift.toString()).isEqualTo(finding);
    assertThat(drift.cause()).isEqualTo(cause);
  }

  @Test
  void theDistanceIsALittleUnderTheErrorInTheLogitsWhateverTheNoise() {
    assertThat(
            rule.compare(Sheets.sheet("a", 0, 0.15, 0), Sheets.sheet("b", 0.2, 0.15, 0)).distance())
        .isBetween(0.15, 0.2);
  }

  @Test
  void roundingIsNoDriftEvenIfEveryBatchRoundsAlike() {
    assertThat(
            rule.compare(Sheets.sheet("exact", 0, 0, 0), Sheets.sheet("bf16", 0, 0, 0.5)).finding())
        .isEqualTo(Finding.SAME);
  }

  @Test
  void aServerCannotHideInItsOwnNoise() {
    assertThat(rule.compare(Sheets.sheet("a", 0), Sheets.sheet("b", 0, 1.5, 0)).cause())
        .isEqualTo(Cause.UNSTABLE);
  }

  @Test
  void aLongerPromptIsAnotherTemplateUnlessTheCountIsUnsteady() {
    AnswerSheet other = Sheets.sheet("b", 0);
    for (int n = 0; n < other.getAnswers().size(); n += 2) {
      other.getAnswers().get(n).setPromptTokens(31);
    }
    assertThat(rule.compare(Sheets.sheet("a", 0), other).finding()).isEqualTo(Finding.SAME);

    other.getAnswers().forEach(answer -> answer.setPromptTokens(31));
    assertThat(rule.compare(Sheets.sheet("a", 0), other).cause()).isEqualTo(Cause.TEMPLATE);
  }

  @Test
  void aFewPromptsThatDifferAreNeitherPassedNorAccused() {
    AnswerSheet other = Sheets.sheet("b", 0, 0, 0);
    Collections.copy(other.getAnswers(), Sheets.sheet("b", 2, 0, 0).getAnswers().subList(0, 8));

    assertThat(rule.compare(Sheets.sheet("a", 0, 0, 0), other).finding())
        .isEqualTo(Finding.UNCLEAR);
  }

  @ParameterizedTest
  @ValueSource(floats = {Float.NaN, -10.8f})
  void brokenListsAreNotTheSameAsThemselves(float value) {
    AnswerSheet broken = Sheets.sheet("a", 0);
    broken
        .getAnswers()
        .forEach(answer -> answer.getSteps().get(0).setLogprobs(Collections.nCopies(20, value)));

    assertThat(rule.compare(broken, broken).finding()).isEqualTo(Finding.TOO_FEW);
  }
}
