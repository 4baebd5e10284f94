package io.fleetwatch.app.real.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fleetwatch.testing.Certificate;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * etcd, the API server, the controller manager and the scheduler, with no node. Each acts as a user
 * of its own, so that the {@link AuditLog} says who did what.
 */
public final class ControlPlane implements AutoCloseable {
  /** The user of {@link #kubectl}. */
  public static final String PERSON = "person";

  /** The user of {@link #grantFleetwatch}'s token. */
  public static final String FLEETWATCH = "system:serviceaccount:default:fleetwatch";

  /** The user of the HPA controller and its fellows. */
  public static final String CONTROLLERS = "controllers";

  private static final Certificate TLS = Certificate.LOOPBACK;

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final Path folder = Scratch.folder();
  private final int port = Ports.free();
  private final String personToken = UUID.randomUUID().toString();
  private final String controllersToken = UUID.randomUUID().toString();
  private final Path kubeconfig = kubeconfig(url(), personToken);
  private final AuditLog audit = new AuditLog(folder.resolve("audit.log"));
  private final Duration syncPeriod;
  private final KubernetesClient client;
  private final MetricsAdapter metrics;
  private final Kubelet kubelet;
  private final Child controllers;

  /**
   * Returns once an HPA can read metrics. A real cluster's HPAs sync every 15 s.
   *
   * @param leased whether the controllers hold a lease, which ends them if the machine stalls
   */
  public ControlPlane(Duration syncPeriod, boolean leased) {
    this.syncPeriod = syncPeriod;
    Scratch.atExit(this::close);
    client =
        own(
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
                .build());
    startApiServer(startEtcd()).until(() -> "ok".equals(client.raw("/readyz")));
    kubelet = own(new Kubelet(client));
    metrics = own(new MetricsAdapter(kubelet));
    apply(metrics.manifests());
    kubectl("wait", "--for=condition=Available", "--timeout=120s", "apiservices", "--all");
    String asController = "--kubeconfig=" + kubeconfig(url(), controllersToken);
    controllers =
        start(
            "kube-controller-manager",
            asController,
            "--secure-port=0",
            "--leader-elect=" + leased,
            "--kube-api-qps=200",
            "--controllers=deployment,replicaset,statefulset,horizontalpodautoscaling,resourcequota",
            "--horizontal-pod-autoscaler-sync-period=" + syncPeriod.toSeconds() + "s");
    start("kube-scheduler", asController, "--secure-port=0", "--leader-elect=false");
  }

  public String url() {
    return "https://127.0.0.1:" + port;
  }

  public int port() {
    return port;
  }

  public Duration syncPeriod() {
    return syncPeriod;
  }

  public MetricsAdapter metrics() {
    return metrics;
  }

  public Kubelet kubelet() {
    return kubelet;
  }

  public AuditLog audit() {
    return audit;
  }

  /** Ends the controller manager for good, as a crash would. */
  public void killControllers() {
    controllers.kill();
  }

  /** The object at a path of the API. */
  public JsonNode get(String path) {
    return Http.parse(client.raw(path));
  }

  /** Runs the real kubectl as {@link #PERSON}, who may do anything, and gives its output. */
  public String kubectl(Object... args) {
    List<Object> command = new ArrayList<>();
    command.add(Programs.require("kubectl"));
    command.add("--kubeconfig=" + kubeconfig);
    command.add("--cache-dir=" + folder.resolve("cache"));
    command.addAll(List.of(args));
    try (Child kubectl = new Child(Map.of(), command)) {
      assertThat(kubectl.awaitExit()).as(kubectl.log()).isZero();
      return kubectl.log().strip();
    }
  }

  public void apply(String manifests) {
    kubectl("apply", "--validate=false", "-f", Scratch.file("manifests.yaml", manifests));
  }

  /**
   * Grants a new service account the role in {@code deploy}, as the guide says, and gives its
   * token.
   */
  public String grantFleetwatch() {
    kubectl("apply", "-f", "../deploy/kubernetes/rbac.yaml");
    kubectl("create", "serviceaccount", "fleetwatch");
    kubectl(
        "create",
        "clusterrolebinding",
        "fleetwatch",
        "--clusterrole=fleetwatch",
        "--serviceaccount=default:fleetwatch");
    return token("fleetwatch");
  }

  /** A token that the API server issues to a service account, as it would for a pod. */
  public String token(String serviceAccount) {
    return kubectl("create", "token", serviceAccount, "--duration=24h");
  }

  /** A kubeconfig for the API server, or for a relay to it. */
  public static Path kubeconfig(String url, String token) {
    return Scratch.file(
        "kubeconfig",
        """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts: [{name: test, context: {cluster: test, user: test}}]
        clusters: [{name: test, cluster: {server: "%s", certificate-authority: "%s"}}]
        users: [{name: test, user: {token: "%s"}}]
        """
            .formatted(url, TLS.certificate(), token));
  }

  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private String startEtcd() {
    String clients = "http://127.0.0.1:" + Ports.free();
    String peers = "http://127.0.0.1:" + Ports.free();
    start(
            "etcd",
            "--unsafe-no-fsync",
            "--data-dir=" + folder.resolve("etcd"),
            "--listen-client-urls=" + clients,
            "--advertise-client-urls=" + clients,
            "--listen-peer-urls=" + peers,
            "--initial-advertise-peer-urls=" + peers,
            "--initial-cluster=default=" + peers)
        .until(() -> Http.get(clients + "/health").status() == 200);
    return clients;
  }

  private Child startApiServer(String etcd) {
    Path tokens =
        Scratch.file(
            "tokens.csv",
            "%s,%s,1,system:masters\n%s,%s,2,system:masters\n"
                .formatted(personToken, PERSON, controllersToken, CONTROLLERS));
    return start(
        "kube-apiserver",
        "--etcd-servers=" + etcd,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--secure-port=" + port,
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--disable-admission-plugins=ServiceAccount",
        "--authorization-mode=RBAC",
        "--token-auth-file=" + tokens,
        "--tls-cert-file=" + TLS.certificate(),
        "--tls-private-key-file=" + TLS.key(),
        "--service-account-issuer=" + url(),
        "--service-account-key-file=" + TLS.certificate(),
        "--service-account-signing-key-file=" + TLS.key(),
        "--audit-policy-file=" + Scratch.file("audit.yaml", AuditLog.POLICY),
        "--audit-log-path=" + audit.file());
  }

  private Child start(String program, String... flags) {
    List<Object> command = new ArrayList<>(List.of(flags));
    command.add(0, Programs.require(program));
    return own(new Child(Map.of(), command));
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }
}
