package io.fleetwatch.producers.probe;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A server that takes OpenAI-shaped requests. Safe for many threads. */
public interface Target extends AutoCloseable {
  /** A reply larger than this is refused. */
  int MAX_REPLY = 32 << 20;

  /** {@code replica} is null when it is not known who answered. */
  @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
  record Reply(int status, byte[] body, @Nullable String replica) {}

  /** What to call it in a report. */
  String name();

  /** What to call its replica when no reply says, as a reply would if that is known. */
  default String replica() {
    return name();
  }

  /** Whether it takes chat messages rather than a bare prompt. */
  boolean chat();

  /** Its answer to {@code GET /models}, if it has such a route. */
  Optional<Reply> models(Duration timeout) throws IOException, InterruptedException;

  /**
   * Runs {@code sent}, on any thread, once the request is written, so that others can follow it.
   */
  Reply generate(byte[] request, Duration timeout, Runnable sent)
      throws IOException, InterruptedException;

  /** The same server with every request pinned to a data-parallel rank, if it can be asked to. */
  default Optional<Target> rank(int rank) {
    return Optional.empty();
  }

  @Override
  void close();
}
