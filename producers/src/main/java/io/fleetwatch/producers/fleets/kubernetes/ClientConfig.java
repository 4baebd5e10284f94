package io.fleetwatch.producers.fleets.kubernetes;

import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.util.Objects;

/** Finds the client's configuration, and refuses the guesses that the client would fall back on. */
final class ClientConfig {
  private static final int TIMEOUT_MILLIS = 10_000;

  private ClientConfig() {}

  /**
   * Reads files and the environment, and makes no call.
   *
   * @throws IllegalArgumentException if they name no cluster, or not the one that was asked for
   */
  static Config of(ClusterAccess access) {
    Config config = load(access);
    NamedContext context = config.getCurrentContext();
    String file = Objects.toString(access.kubeconfig(), "the kubeconfig");
    if (access.context() != null
        && (context == null || !access.context().equals(context.getName()))) {
      throw new IllegalArgumentException(
          "There is no context named %s in %s".formatted(access.context(), file));
    }
    boolean inPod = access.kubeconfig() == null && System.getenv("KUBERNETES_SERVICE_HOST") != null;
    if (!inPod && config.getFileWithCluster() == null) {
      throw new IllegalArgumentException(
          "No Kubernetes cluster is configured: %s names no server for a current context. Set kubernetes.kubeconfig and kubernetes.context, or run in a pod"
              .formatted(file));
    }
    // A proxy in the environment is there for other traffic. One in a kubeconfig is meant.
    if (System.getenv().containsValue(Objects.toString(config.getHttpsProxy()))) {
      config.setHttpsProxy(null);
    }
    if (System.getenv().containsValue(Objects.toString(config.getHttpProxy()))) {
      config.setHttpProxy(null);
    }
    config.setUserAgent("fleetwatch");
    // An API server ends an HTTP/2 connection when it refuses a token, and the 401 is lost with it.
    config.setHttp2Disable(true);
    config.setConnectionTimeout(TIMEOUT_MILLIS);
    config.setRequestTimeout(TIMEOUT_MILLIS);
    // The feeds back off and try again. A watch that resumed would give old changes as new.
    config.setRequestRetryBackoffLimit(0);
    config.setWatchReconnectLimit(0);
    return config;
  }

  private static Config load(ClusterAccess access) {
    Path file = access.kubeconfig();
    try {
      return file == null
          ? Config.autoConfigure(access.context())
          : Config.fromKubeconfig(access.context(), file.toFile());
    } catch (RuntimeException e) {
      // The parser's message may quote the file, which holds credentials.
      throw new IllegalArgumentException(
          "Can't use %s (%s). Check it with kubectl config view"
              .formatted(Objects.toString(file, "the kubeconfig"), e.getClass().getSimpleName()));
    }
  }
}
