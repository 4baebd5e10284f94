package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;

import io.fleetwatch.producers.exchanges.BatchPairs;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.Exchange;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Any bytes, read as a file of exchanges, batch jobs or captures, give sound records and bad lines
 * but never an exception.
 */
public final class FileFuzzer {
  private FileFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    long line = 1;
    BatchPairs batches = new BatchPairs(Lease.unlimited());
    try (ExchangeFile file =
        ExchangeFile.open(new ByteArrayInputStream(bytes)).pairingIn(batches, "")) {
      for (ExchangeFile.Item item; (item = file.next()) != null; line = item.line()) {
        require(item.line() >= line, "lines come in order");
        if (item instanceof ExchangeFile.Good good) {
          read(good.exchange());
        } else if (item instanceof ExchangeFile.Bad bad) {
          Invariants.checkRefusal(bad.reason());
        }
      }
    }
    batches.unpaired().forEach(half -> Invariants.checkRefusal(half.reason()));
  }

  private static void read(Exchange exchange) {
    List<TokenBatch> records = new ArrayList<>();
    exchange
        .read(
            name -> DeploymentProfile.of(name, Engine.OPENAI),
            Origin.IMPORT,
            Instant.EPOCH,
            records::add)
        .ifPresent(Invariants::checkRefusal);
    require(!records.isEmpty(), "an exchange leaves a record");
    records.forEach(Invariants::check);
  }
}
