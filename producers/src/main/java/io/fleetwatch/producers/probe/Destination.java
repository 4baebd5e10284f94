package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.aws.AwsAccess;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Supplier;

/** What a user asks to have probed, which may be several targets. */
public sealed interface Destination {
  /** A way to open each target, as of now. The caller closes what it opens. */
  List<Supplier<Target>> targets() throws UnknownHostException;

  /** With {@code eachAddress}, every address behind the URL's name is a target of its own. */
  record Url(HttpTarget.Access access, boolean eachAddress) implements Destination {
    @Override
    public List<Supplier<Target>> targets() throws UnknownHostException {
      if (!eachAddress) {
        return List.of(() -> new HttpTarget(access, null));
      }
      return access.addresses().stream()
          .<Supplier<Target>>map(address -> () -> new HttpTarget(access, address))
          .toList();
    }
  }

  /** One SageMaker endpoint. */
  record SageMaker(SageMakerTarget.Endpoint endpoint, AwsAccess access) implements Destination {
    @Override
    public List<Supplier<Target>> targets() {
      return List.of(() -> new SageMakerTarget(endpoint, access));
    }
  }
}
