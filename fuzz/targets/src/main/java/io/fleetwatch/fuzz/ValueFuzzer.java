package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.config.Durations;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.producers.aws.ActivityText;
import io.fleetwatch.producers.text.TimeParser;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/**
 * Any text is refused as a duration, an address and a time, or gives one that reads back the same.
 */
public final class ValueFuzzer {
  private static final TimeParser TIMES = new TimeParser();

  private ValueFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    readsBack(
        text,
        Durations::parse,
        length ->
            length.toDays() < 1e9
                ? length.toDays() + "d" + length.toMillis() % 86_400_000 + "ms"
                : text);
    readsBack(text, ListenAddress::parse, ListenAddress::toString);
    readsBack(text, time -> TIMES.read(time, assumption -> {}), Instant::toString);
    ActivityText prose = new ActivityText("id", Instant.EPOCH, text, text, text, text);
    require(!prose.fromEc2AutoScaling().isEmpty(), "no activity is lost");
    Integer desired = prose.fromApplicationAutoScaling(List.of()).getDesired();
    require(desired == null || text.contains(desired.toString()), "a count is in the text");
  }

  private static <T> void readsBack(
      String text, Function<String, T> parse, Function<T, String> print) {
    T value;
    try {
      value = parse.apply(text);
    } catch (IllegalArgumentException e) {
      require(e.getClass() == IllegalArgumentException.class, "the refusal is our own: " + e);
      Invariants.checkRefusal(e.getMessage());
      return;
    }
    require(value.equals(parse.apply(print.apply(value))), value + " reads back the same");
  }
}
