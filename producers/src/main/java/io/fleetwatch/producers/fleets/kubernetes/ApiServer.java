package io.fleetwatch.producers.fleets.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.PollException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's API, read-only and with no cache of objects. A failure is a {@link PollException}.
 */
final class ApiServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int PAGE = 200;

  /**
   * A watch's word of one object.
   *
   * @param fresh whether it changed just now, rather than was there when the watch began
   */
  record Change(ApiObject object, boolean fresh) {}

  private record Kind(String apiVersion, String name) {}

  private final KubernetesClient client;
  private final Map<Kind, ApiResource> resources = new ConcurrentHashMap<>();

  /**
   * Makes no call yet.
   *
   * @throws IllegalArgumentException if the access leads to no cluster
   */
  ApiServer(ClusterAccess access) {
    Config config = ClientConfig.of(access);
    try {
      client =
          new KubernetesClientBuilder()
              .withConfig(config)
              .withHttpClientFactory(new WithoutRedirects())
              .build();
    } catch (KubernetesClientException e) {
      throw new IllegalArgumentException(
          "Can't use the certificates for %s: %s".formatted(config.getMasterUrl(), rootOf(e)), e);
    }
  }

  Optional<ApiObject> get(ApiResource resource, String namespace, String name) {
    String path = path(resource, namespace) + "/" + encoded(name);
    return read(path, need("get", resource, namespace)).map(json -> new ApiObject(resource, json));
  }

  /** The object's {@code scale} subresource. */
  Optional<ApiObject> scaleOf(ApiObject object) {
    ApiResource resource = object.resource();
    String path = path(resource, object.namespace()) + "/" + encoded(object.name()) + "/scale";
    return read(path, need("get", resource + "/scale", object.namespace()))
        .map(json -> new ApiObject(resource, json));
  }

  /** The objects that a label selector picks, in one namespace or in all. */
  List<ApiObject> list(ApiResource resource, @Nullable String namespace, String selector) {
    List<ApiObject> objects = new ArrayList<>();
    list(resource, namespace, selector, objects::add);
    return objects;
  }

  /** Gives the version of the cluster's state that was listed. */
  private String list(
      ApiResource resource, @Nullable String namespace, String selector, Consumer<ApiObject> each) {
    String need = need("list", resource, namespace);
    String next = "";
    while (true) {
      String path =
          "%s?limit=%d&labelSelector=%s&continue=%s"
              .formatted(path(resource, namespace), PAGE, encoded(selector), encoded(next));
      JsonNode page =
          read(path, need)
              .orElseThrow(() -> new PollException(this + " does not serve " + resource));
      page.path("items").forEach(item -> each.accept(new ApiObject(resource, item)));
      next = page.at("/metadata/continue").asText("");
      if (next.isEmpty()) {
        return page.at("/metadata/resourceVersion").asText();
      }
    }
  }

  /** The resource that holds a kind, if the cluster serves it. */
  Optional<ApiResource> resourceOf(String apiVersion, String kind) {
    Kind key = new Kind(apiVersion, kind);
    ApiResource known = resources.get(key);
    if (known != null) {
      return Optional.of(known);
    }
    int slash = apiVersion.indexOf('/');
    String group = slash < 0 ? "" : apiVersion.substring(0, slash);
    String version = apiVersion.substring(slash + 1);
    Optional<ApiResource> found =
        read(root(group, version), "discover " + apiVersion).stream()
            .flatMap(answer -> answer.path("resources").valueStream())
            .filter(entry -> entry.path("kind").asText().equals(kind))
            .map(entry -> entry.path("name").asText())
            .filter(name -> !name.contains("/"))
            .findFirst()
            .map(plural -> new ApiResource(group, version, plural));
    found.ifPresent(resource -> resources.put(key, resource));
    return found;
  }

  /** Tells of changes until it is closed or ends, and gives the means to close it. */
  Runnable watch(
      ApiResource.InNamespace collection, Consumer<Change> changed, Consumer<PollException> ended) {
    ApiResource resource = collection.resource();
    // A watch from no version is refused by a recent API server that has an older etcd.
    String version =
        list(
            resource,
            collection.namespace(),
            "",
            object -> changed.accept(new Change(object, false)));
    String subject =
        "%s ended the watch of %s in namespace %s"
            .formatted(this, resource, collection.namespace());
    ResourceDefinitionContext definition =
        new ResourceDefinitionContext.Builder()
            .withGroup(resource.group())
            .withVersion(resource.version())
            .withPlural(resource.plural())
            .withNamespaced(true)
            .build();
    Watcher<GenericKubernetesResource> watcher =
        new Watcher<>() {
          @Override
          public void eventReceived(Action action, GenericKubernetesResource object) {
            changed.accept(
                new Change(
                    new ApiObject(resource, JSON.valueToTree(object)), action == Action.MODIFIED));
          }

          @Override
          public void onClose(WatcherException cause) {
            ended.accept(new PollException(FailureReason.OTHER, subject, cause));
          }
        };
    try {
      Watch watch =
          client
              .genericKubernetesResources(definition)
              .inNamespace(collection.namespace())
              .watch(new ListOptionsBuilder().withResourceVersion(version).build(), watcher);
      return watch::close;
    } catch (KubernetesClientException e) {
      throw failure(e, need("watch", resource, collection.namespace()));
    }
  }

  @Override
  public void close() {
    client.close();
  }

  @Override
  public String toString() {
    return "Kubernetes at " + client.getMasterUrl().getAuthority();
  }

  private Optional<JsonNode> read(String path, String need) {
    try {
      String body = client.raw(path);
      return body == null ? Optional.empty() : Optional.of(JSON.readTree(body));
    } catch (KubernetesClientException e) {
      throw failure(e, need);
    } catch (JsonProcessingException e) {
      throw new PollException(
          FailureReason.OTHER,
          this + " did not answer in JSON. Check the server in the kubeconfig",
          e);
    }
  }

  private PollException failure(KubernetesClientException e, String need) {
    String words = e.getStatus() == null ? "" : Objects.toString(e.getStatus().getMessage(), "");
    return switch (e.getCode()) {
      case 401 ->
          new PollException(
              FailureReason.CREDENTIALS,
              this + " refused the credentials. Check the token or the kubeconfig's user",
              e);
      case 403 ->
          new PollException(
              FailureReason.DENIED,
              "%s does not let Fleetwatch %s. Grant that, as deploy/kubernetes/rbac.yaml does"
                  .formatted(this, need),
              e);
      case 429 -> new PollException(FailureReason.THROTTLED, this + " is asked too often", e);
      default ->
          new PollException(
              FailureReason.OTHER,
              e.getCode() > 0
                  ? "%s answered %d when asked to %s: %s".formatted(this, e.getCode(), need, words)
                  : "Can't reach %s: %s".formatted(this, rootOf(e)),
              e);
    };
  }

  private static Throwable rootOf(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure : rootOf(cause);
  }

  private static String need(String verb, Object resource, @Nullable String namespace) {
    return "%s %s in %s"
        .formatted(verb, resource, namespace == null ? "all namespaces" : "namespace " + namespace);
  }

  private static String path(ApiResource resource, @Nullable String namespace) {
    return root(resource.group(), resource.version())
        + (namespace == null ? "" : "/namespaces/" + encoded(namespace))
        + "/"
        + resource.plural();
  }

  private static String root(String group, String version) {
    return (group.isEmpty() ? "/api/" : "/apis/" + encoded(group) + "/") + encoded(version);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  /** A redirect would take the client to a host that nobody configured. */
  private static final class WithoutRedirects extends JdkHttpClientFactory {
    @Override
    protected void additionalConfig(HttpClient.Builder builder) {
      builder.followRedirects(HttpClient.Redirect.NEVER);
    }
  }
}
