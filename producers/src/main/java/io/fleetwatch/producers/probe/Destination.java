package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.aws.AwsAccess;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What a user asks to have probed, which may be several targets. */
public sealed interface Destination {
  /** A way to open each target, as of now. The caller closes what it opens. */
  List<Supplier<Target>> targets() throws UnknownHostException;

  /** Whether its targets take chat messages rather than bare prompts. */
  boolean chat();

  /** Whether one target's replies may name several replicas, as a load balancer's can. */
  default boolean namesReplicas() {
    return false;
  }

  /** With {@code eachAddress}, every address behind a URL's name is a target of its own. */
  record Urls(List<HttpTarget.Access> servers, boolean eachAddress) implements Destination {
    @Override
    public boolean chat() {
      return servers.get(0).chat();
    }

    @Override
    public boolean namesReplicas() {
      return servers.get(0).replicaHeader() != null;
    }

    @Override
    public List<Supplier<Target>> targets() throws UnknownHostException {
      List<Supplier<Target>> targets = new ArrayList<>();
      for (HttpTarget.Access server : servers) {
        if (eachAddress) {
          server.addresses().forEach(address -> targets.add(() -> new HttpTarget(server, address)));
        } else {
          targets.add(() -> new HttpTarget(server, null));
        }
      }
      return targets;
    }
  }

  /** One SageMaker endpoint. */
  record SageMaker(SageMakerTarget.Endpoint endpoint, AwsAccess access) implements Destination {
    @Override
    public boolean chat() {
      return true;
    }

    @Override
    public List<Supplier<Target>> targets() {
      return List.of(() -> new SageMakerTarget(endpoint, access));
    }
  }
}
