package io.fleetwatch.app.examples;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangePublisher;
import io.fleetwatch.producers.exchanges.ServedExchange;
import io.fleetwatch.schemas.Topics;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

final class Gateway implements AutoCloseable {
  final LongAdder unaudited = new LongAdder();
  private final ExchangePublisher publisher;

  Gateway(String brokers, String registry, String topicPrefix) {
    publisher =
        ExchangePublisher.create(
            DeploymentProfile.of("chat", Engine.VLLM).withDefaults(Map.of("top_k", 20)),
            Map.of("bootstrap.servers", brokers),
            Map.of("schema.registry.url", registry),
            new Topics(topicPrefix));
  }

  void onServed(String requestId, String pod, byte[] request, byte[] response) {
    var unused =
        publisher
            .publish(ServedExchange.of(request, response).withId(requestId).withReplica(pod))
            .exceptionally(
                failure -> {
                  unaudited.increment();
                  return null;
                });
  }

  @Override
  public void close() {
    publisher.close();
  }
}
