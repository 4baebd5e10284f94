package io.fleetwatch.fuzz;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.producers.recordings.Poll;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.schemas.BinaryCodec;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import java.time.Instant;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** What must hold of every result, whatever it was read from. */
public final class Invariants {
  private static final BinaryCodec<TokenBatch> CODEC = new BinaryCodec<>(TokenBatch.class);

  private Invariants() {}

  public static void require(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError("Expected that " + what);
    }
  }

  /** A refusal is in our own words, and not those of an exception that slipped through. */
  public static void checkRefusal(@Nullable String reason) {
    require(
        reason != null && !reason.isBlank() && !reason.endsWith(": null"),
        "a refusal has a cause: " + reason);
  }

  /** Avro's own equality fails on NaN, and throws on a list that holds an optional time. */
  static boolean isSame(SpecificRecord one, SpecificRecord other) {
    return RecordJson.of(one).equals(RecordJson.of(other));
  }

  static void check(TokenBatch made) {
    TokenBatch record = CODEC.decode(CODEC.schema(), CODEC.encode(new byte[0], made), 0);
    require(TokenColumns.fault(record).isEmpty(), "the columns are sound");
    require(record.getUnreported() >= 0 && record.getChoice() >= 0, "counts are not negative");
    Sampling sampling = record.getSampling();
    require(Double.isFinite(sampling.getBiasRange()), "the bias range is finite");
    require(sampling.getJudgedFrom() >= 0, "judging starts at a position");
    checkVerdicts(record);
  }

  static void checkVerdicts(TokenBatch record) {
    Judgement judgement = Judge.judge(record);
    long verdicts = (long) judgement.clean() + judgement.sampled() + judgement.violations().size();
    verdicts += judgement.unverifiable().values().stream().mapToLong(Long::longValue).sum();
    require(verdicts == TokenColumns.size(record), "each token has one verdict");
    for (Violation violation : judgement.violations()) {
      require(Float.isFinite(violation.getGap()) && violation.getGap() >= 0, "a gap is a number");
    }
  }

  static void check(RequestTally tally) {
    require(
        tally.getBreached() >= 0 && tally.getBreached() <= tally.getTotal(),
        "breaches are among the requests: " + tally);
    check(tally.getTime());
  }

  static void check(MetricPoint point) {
    require(
        Double.isFinite(point.getValue()) && point.getPeriodSeconds() > 0,
        "a bucket has a value and a width: " + point);
    check(point.getTime());
  }

  static void check(Poll poll) {
    require(
        Stream.of(poll.counts().getDesired(), poll.counts().getCurrent())
            .allMatch(count -> count == null || count >= 0),
        "counts are not negative: " + poll);
    check(poll.time());
  }

  static void check(Instant time) {
    require(
        time.isAfter(Instant.parse("1969-12-30T00:00:00Z"))
            && time.isBefore(Instant.parse("2200-01-02T00:00:00Z")),
        "a time is from 1970 to 2199: " + time);
  }

  static void check(Reading reading) {
    reading.problems().forEach(problem -> checkRefusal(problem.cause()));
    for (Recording recording : reading.recordings()) {
      recording.polls().forEach(Invariants::check);
      recording.tallies().forEach(Invariants::check);
      recording.points().forEach(Invariants::check);
    }
  }

  static void check(Trial trial) {
    require(
        Stream.of(trial.getDecisionLagSeconds(), trial.getInstanceHours(), trial.getCost())
            .allMatch(figure -> figure == null || (figure >= 0 && Double.isFinite(figure))),
        "a trial's figures are finite, and not negative: " + trial);
    Double breach = trial.getBreachPercent();
    require(breach == null || (breach >= 0 && breach <= 100), "a breach is a share: " + trial);
  }

  static void checkNumbers(JsonNode result) {
    require(
        !result.isNumber() || Double.isFinite(result.doubleValue()), "JSON's numbers are finite");
    result.forEach(Invariants::checkNumbers);
  }
}
