package io.fleetwatch.fuzz;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeContext;
import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.TextPolicy;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/**
 * Any response gives the same sound records whole as in pieces. The input is a request on one line,
 * then the response; its length picks the engine and the size of the pieces.
 */
public final class ResponseFuzzer {
  private ResponseFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    int start = 0;
    while (start < bytes.length && bytes[start] != '\n') {
      start++;
    }
    ExchangeRequest request;
    try {
      request = ExchangeRequest.parse(bytes, 0, start);
    } catch (UnreadableException e) {
      return;
    }
    List<TokenBatch> whole = read(request, bytes, start, bytes.length);
    whole.forEach(Invariants::check);
    Invariants.require(
        whole.equals(read(request, bytes, start, 1 + bytes.length % 17)), "pieces change nothing");
  }

  private static List<TokenBatch> read(
      ExchangeRequest request, byte[] bytes, int start, int piece) {
    Engine engine = List.of(Engine.values()).get(bytes.length % Engine.values().length);
    List<TokenBatch> records = new ArrayList<>();
    ExchangeReader reader =
        new ExchangeReader(
            DeploymentProfile.of("fuzz", engine).withTokenText(TextPolicy.ALL),
            request,
            ExchangeContext.of(Origin.TAP, "a", Instant.EPOCH),
            InstantSource.fixed(Instant.EPOCH),
            records::add);
    for (int at = start; at < bytes.length; at += piece) {
      reader.feed(bytes, at, Math.min(piece, bytes.length - at));
    }
    reader.end();
    return records;
  }
}
