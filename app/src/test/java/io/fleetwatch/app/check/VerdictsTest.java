package io.fleetwatch.app.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class VerdictsTest {
  @Test
  void violationsBeyondTheMemoryAreLeftOutAndSaidToBe() throws IOException {
    String line =
        """
        {"request":{"temperature":0},"response":{"choices":[{"logprobs":{"content":[%s{}]}}]}}"""
            .formatted("{\"logprob\":-9,\"top_logprobs\":[[-1],[-2]]},".repeat(5000));
    Verdicts verdicts = new Verdicts("a", new SequenceJudge(), new MemoryBudget(1 << 20).lease());

    try (ExchangeFile file = ExchangeFile.open(new ByteArrayInputStream(line.getBytes(UTF_8)))) {
      ((ExchangeFile.Good) file.next())
          .exchange()
          .read(
              name -> DeploymentProfile.of(name, Engine.VLLM),
              Origin.IMPORT,
              Instant.EPOCH,
              verdicts::add);
    }

    assertThat(verdicts.isCutShort()).isTrue();
    assertThat(verdicts.findings()).hasSizeBetween(256, 1024);
  }
}
