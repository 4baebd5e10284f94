package io.fleetwatch.producers.probe;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.Target.Reply;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** The first model that a server lists, and the engine that it gives away. */
public record ServedModel(String name, Engine engine) {
  /** Empty if the reply is not a list of models. */
  public static Optional<ServedModel> firstIn(Reply reply) {
    try {
      JsonNode model = new ObjectMapper().readTree(reply.body()).path("data").path(0);
      // vLLM, SGLang and llama.cpp put their own names here.
      String owner = model.path("owned_by").asText();
      Engine engine =
          Arrays.stream(Engine.values())
              .filter(known -> known.word().equals(owner))
              .findFirst()
              .orElse(owner.equals("library") ? Engine.OLLAMA : Engine.OPENAI);
      return Optional.ofNullable(model.path("id").textValue())
          .map(id -> new ServedModel(id, engine));
    } catch (IOException notAList) {
      return Optional.empty();
    }
  }
}
