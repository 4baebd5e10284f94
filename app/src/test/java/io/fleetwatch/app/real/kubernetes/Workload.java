package io.fleetwatch.app.real.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.real.kubernetes.AuditLog.Call;
import java.util.List;

/** A Deployment and its HPA, which share their name with the pods' app label and with a metric. */
public record Workload(ControlPlane cluster, String name) {
  public static final String NAMESPACE = "llm";

  public static final String NAMESPACE_MANIFEST =
      """
      apiVersion: v1
      kind: Namespace
      metadata: {name: %s}
      """
          .formatted(NAMESPACE);

  /** As Fleetwatch names the fleet. */
  public String resource() {
    return NAMESPACE + "/" + name;
  }

  /** An item of an HPA's metrics: the metric's total over the replicas, as KEDA has it. */
  public String externalMetric(int target) {
    return """
        {type: External, external: {metric: {name: %s}, target: {type: AverageValue, averageValue: %d}}}"""
        .formatted(name, target);
  }

  /** An item of an HPA's metrics: the mean over the pods that report the metric. */
  public String podsMetric(int target) {
    return """
        {type: Pods, pods: {metric: {name: %s}, target: {type: AverageValue, averageValue: %d}}}"""
        .formatted(name, target);
  }

  /**
   * The Deployment, which deploys one extra pod at a time. Only the {@link Kubelet} starts its
   * pods.
   *
   * @param scheduled whether the real scheduler tries to place them too, and finds no node
   */
  public String deployment(int replicas, boolean scheduled) {
    return """
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: %1$s, namespace: %2$s}
        spec:
          replicas: %3$d
          strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
          selector: {matchLabels: {app: %1$s}}
          template:
            metadata: {labels: {app: %1$s}}
            spec:
              schedulerName: %4$s
              containers: [{name: server, image: server, resources: {requests: {cpu: 1}}}]
        """
        .formatted(name, NAMESPACE, replicas, scheduled ? "default-scheduler" : "none");
  }

  /** The HPA. Its metrics and its behavior are YAML on one line. */
  public String hpa(int min, int max, String metrics, String behavior) {
    return """
        ---
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: %1$s, namespace: %2$s, labels: {team: llm}}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %1$s}
          minReplicas: %3$d
          maxReplicas: %4$d
          metrics: [%5$s]
          behavior: %6$s
        """
        .formatted(name, NAMESPACE, min, max, metrics, behavior);
  }

  public void load(double total) {
    cluster.metrics().set(name, total);
  }

  public JsonNode readDeployment() {
    return cluster.get(path());
  }

  public JsonNode readHpa() {
    return cluster.get(
        "/apis/autoscaling/v2/namespaces/%s/horizontalpodautoscalers/%s"
            .formatted(NAMESPACE, name));
  }

  /** Each write of the desired count, by the HPA or by {@code kubectl scale}. */
  public List<Call> scalings() {
    return cluster.audit().successesAt(path() + "/scale").stream()
        .filter(call -> !call.verb().equals("get"))
        .toList();
  }

  /** Each write of the Deployment's status, which has its ready count. */
  public List<Call> statuses() {
    return cluster.audit().successesAt(path() + "/status");
  }

  /** Each time that the HPA read the external metric. */
  public List<Call> metricReads() {
    return cluster.audit().successesAt(MetricsAdapter.externalPath(NAMESPACE, name));
  }

  private String path() {
    return "/apis/apps/v1/namespaces/%s/deployments/%s".formatted(NAMESPACE, name);
  }
}
