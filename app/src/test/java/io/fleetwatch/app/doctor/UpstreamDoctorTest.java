package io.fleetwatch.app.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.LlamaServer;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class UpstreamDoctorTest {
  @Test
  void findsAnUpstreamThatIsDownAndOneThatIsAnotherEngine() {
    Path config =
        Scratch.file(
            "fleetwatch.yaml",
            """
            deployments:
              - {name: down, tap: {listen: "127.0.0.1:0", upstream: "http://127.0.0.1:%s"}}
              - {name: mistaken, engine: vllm, tap: {listen: "127.0.0.1:0", upstream: "%s"}}
            """
                .formatted(Ports.free(), LlamaServer.healthy()));

    Cli run = Cli.run("doctor", "--config", config, "--data", Scratch.folder());

    assertThat(run.code()).isNotZero();
    assertThat(run.out()).contains("does not answer: Connection refused", "Set `engine: llamacpp`");
  }
}
