package io.fleetwatch.producers.exchanges;

import io.fleetwatch.producers.memory.Lease;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request that a service has finished serving, to hand to an {@link ExchangePublisher}. */
public final class ServedExchange {
  private final byte[] request;
  private final byte[] response;
  private final @Nullable String id;
  private final @Nullable String replica;
  private final @Nullable String runId;
  private final @Nullable Instant time;

  private ServedExchange(
      byte[] request,
      byte[] response,
      @Nullable String id,
      @Nullable String replica,
      @Nullable String runId,
      @Nullable Instant time) {
    this.request = Objects.requireNonNull(request, "request");
    this.response = Objects.requireNonNull(response, "response");
    this.id = id;
    this.replica = replica;
    this.runId = runId;
    this.time = time;
  }

  /**
   * The arrays are not copied, so leave them unchanged.
   *
   * @param request the request's JSON body
   * @param response the response's whole body, decompressed: JSON, server-sent events or NDJSON
   */
  public static ServedExchange of(byte[] request, byte[] response) {
    return new ServedExchange(request, response, null, null, null, null);
  }

  /** An exchange counts once per id. Without one, its id is a hash of the two bodies. */
  public ServedExchange withId(String id) {
    return new ServedExchange(request, response, name("id", id), replica, runId, time);
  }

  /** The server process that answered. Diagnosis compares requests on one replica. */
  public ServedExchange withReplica(String replica) {
    return new ServedExchange(request, response, id, name("replica", replica), runId, time);
  }

  public ServedExchange withRunId(String runId) {
    return new ServedExchange(request, response, id, replica, name("run id", runId), time);
  }

  /** When the request was sent. Without it, the time of publishing stands in. */
  public ServedExchange withTime(Instant time) {
    return new ServedExchange(request, response, id, replica, runId, time);
  }

  int size() {
    return request.length + response.length;
  }

  Exchange parse(String deployment, Lease memory) throws UnreadableException {
    String name = id != null ? id : ContentHash.of(request, response);
    return new Exchange(
        new Exchange.Labels(name, null, deployment, time, null, replica, runId, null, null, null),
        ExchangeRequest.parse(new ByteArrayInputStream(request), memory).asSentBySdk(),
        reader -> reader.feed(response),
        memory);
  }

  static String name(String what, String name) {
    if (name.isBlank() || name.length() > Exchange.MAX_NAME) {
      throw new IllegalArgumentException(
          "The %s must have 1 to %d characters".formatted(what, Exchange.MAX_NAME));
    }
    return name;
  }
}
