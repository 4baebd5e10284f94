package io.fleetwatch.producers.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a server's ranks. Each has a batch of its own, so requests meet only if they pin one. */
public final class DataParallelRanks {
  private static final int MAX_RANKS = 256;
  private static final Pattern RANGE = Pattern.compile("out of range \\[0, (\\d{1,3})\\)");

  private DataParallelRanks() {}

  /** One target for each rank, or the server itself if it has one rank or ignores the header. */
  public static List<Target> of(Target server, @Nullable String model, Duration timeout)
      throws InterruptedException {
    int count = count(server, model, timeout);
    return count < 2
        ? List.of(server)
        : IntStream.range(0, count).mapToObj(rank -> server.rank(rank).orElseThrow()).toList();
  }

  private static int count(Target server, @Nullable String model, Duration timeout)
      throws InterruptedException {
    Optional<Target.Reply> beyond = ask(server, MAX_RANKS, model, timeout);
    if (beyond.isEmpty() || beyond.get().status() == 200) {
      return 1;
    }
    Matcher stated = RANGE.matcher(new String(beyond.get().body(), UTF_8));
    if (stated.find()) {
      return Integer.parseInt(stated.group(1));
    }
    int count = 0;
    while (count < MAX_RANKS
        && ask(server, count, model, timeout).filter(reply -> reply.status() == 200).isPresent()) {
      count++;
    }
    return count;
  }

  private static Optional<Target.Reply> ask(
      Target server, int rank, @Nullable String model, Duration timeout)
      throws InterruptedException {
    Target pinned = server.rank(rank).orElse(null);
    byte[] request =
        Question.greedy("Hello", 1).json(model, server.chat()).toString().getBytes(UTF_8);
    try {
      return pinned == null
          ? Optional.empty()
          : Optional.of(pinned.generate(request, timeout, () -> {}));
    } catch (IOException e) {
      // If the server is out of reach, the first real request will say so.
      return Optional.empty();
    }
  }
}
