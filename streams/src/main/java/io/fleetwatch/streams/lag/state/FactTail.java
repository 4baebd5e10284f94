package io.fleetwatch.streams.lag.state;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.streams.lag.rules.FactSeries;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * The newest stored facts of one kind, decoded: exactly those after some time. A revision asks
 * about the last few minutes dozens of times, and a seek costs more the larger the store is.
 */
final class FactTail {
  /** Enough for the revisions of an episode of the usual length. */
  private static final Duration SPAN = Duration.ofMinutes(20);

  /** Kept whatever their age, for the kinds that are rare. */
  private static final int FEWEST = 2;

  private static final int MOST = 256;

  private final FactSeries facts = new FactSeries();
  private Instant after = Instants.FOREVER;
  private boolean isFull;
  private int longestText;

  /** Answers for the times that the tail {@link #covers}. */
  FactSeries facts() {
    return facts;
  }

  /** Whether it has every fact from {@code time} on. */
  boolean covers(Instant time) {
    return time.isAfter(after);
  }

  boolean isWhole() {
    return after.equals(Instant.MIN);
  }

  boolean canGrow() {
    return !isFull && !isWhole();
  }

  /** The facts that it lacks are of this time or earlier. */
  Instant after() {
    return after;
  }

  /**
   * Reads on until it has a fact from before {@code time}, or is as long as a tail may be.
   *
   * @param lacking the stored facts that it lacks, newest first
   */
  void grow(Iterator<KeyValue<Bytes, Fact>> lacking, Function<Bytes, String> idOf, Instant time) {
    while (lacking.hasNext()) {
      KeyValue<Bytes, Fact> entry = lacking.next();
      Instant next = entry.value.getTime();
      Fact oldest = facts.at(0);
      if (oldest != null && oldest.getTime().isBefore(time) && next.isBefore(oldest.getTime())) {
        after = next;
        return;
      }
      hold(idOf.apply(entry.key), entry.value);
      if (shed()) {
        return;
      }
    }
    after = Instant.MIN;
  }

  /** Follows a write to the store. */
  void put(String id, Fact fact) {
    if (covers(fact.getTime())) {
      hold(id, fact);
      shed();
    }
  }

  /** At least the characters of platforms' messages in its facts, which can dwarf the rest. */
  int textLength() {
    return facts.size() * longestText;
  }

  private void hold(String id, Fact fact) {
    facts.put(id, fact);
    if (fact.getBody() instanceof CapacityPoll poll) {
      noteTexts(poll.getReasonText(), poll.getShortfallText());
    } else if (fact.getBody() instanceof Activity activity) {
      noteTexts(activity.getCause(), activity.getStatusMessage());
    }
  }

  private void noteTexts(@Nullable String one, @Nullable String other) {
    int length = (one == null ? 0 : one.length()) + (other == null ? 0 : other.length());
    longestText = Math.max(longestText, length);
  }

  /**
   * Lets the oldest facts go while there are too many, and tells whether there were. The last one
   * before the span stays, since it may still be in force.
   */
  private boolean shed() {
    int size = facts.size();
    while (facts.size() > MOST
        || (facts.size() > FEWEST && timeAt(1).plus(SPAN).isBefore(timeAt(facts.size() - 1)))) {
      after = timeAt(0);
      facts.deleteThrough(after);
      isFull = true;
    }
    return facts.size() < size;
  }

  private Instant timeAt(int place) {
    return requireNonNull(facts.at(place)).getTime();
  }
}
