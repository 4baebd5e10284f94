package io.fleetwatch.fuzz;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.schemas.tokens.Origin;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;

/** Any bytes, read as an exchange file, give sound records and bad lines but never an exception. */
public final class FileFuzzer {
  private FileFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    long line = 1;
    try (ExchangeFile file = ExchangeFile.open(new ByteArrayInputStream(bytes))) {
      for (ExchangeFile.Item item; (item = file.next()) != null; line = item.line()) {
        Invariants.require(item.line() >= line, "lines come in order");
        if (item instanceof ExchangeFile.Good good) {
          good.exchange()
              .read(
                  name -> DeploymentProfile.of(name, Engine.OPENAI),
                  Origin.IMPORT,
                  Instant.EPOCH,
                  Invariants::check);
        }
      }
    }
  }
}
