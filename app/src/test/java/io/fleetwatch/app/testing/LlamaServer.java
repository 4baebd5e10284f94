package io.fleetwatch.app.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real llama.cpp server with four slots, on a tiny model with random weights. */
public final class LlamaServer implements AutoCloseable {
  private static Path model;
  private static LlamaServer healthy;

  private final int port = Ports.free();
  private final Child process;

  public LlamaServer(String... flags) {
    this(model(), flags);
  }

  public LlamaServer(Path weights, String... flags) {
    List<Object> command = new ArrayList<>();
    command.addAll(List.of(Programs.require("llama-server"), "-m", weights, "--alias", "tiny"));
    command.addAll(List.of("--host", "127.0.0.1", "--port", port, "--offline", "--no-webui"));
    command.addAll(List.of("-t", 1, "-np", 4, "-c", 4096));
    command.addAll(List.of(flags));
    process = new Child(Map.of(), command).until(() -> Http.get(uri() + "/health").status() == 200);
  }

  /** One without flags, shared by all tests. */
  public static synchronized URI healthy() {
    if (healthy == null) {
      healthy = new LlamaServer();
      Scratch.atExit(healthy::close);
    }
    return healthy.uri();
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + port);
  }

  @Override
  public void close() {
    process.close();
  }

  /** A new file of random weights. The shared server has those of seed 1. */
  public static Path weights(int seed) {
    Path file = Scratch.folder().resolve("tiny.gguf");
    try (Child maker =
        Child.of(
            Programs.require("python3"), "../testdata/make_tiny_gguf.py", file, "--seed", seed)) {
      assertThat(maker.awaitExit()).as(maker::log).isZero();
    }
    return file;
  }

  private static synchronized Path model() {
    if (model == null) {
      model = weights(1);
    }
    return model;
  }
}
