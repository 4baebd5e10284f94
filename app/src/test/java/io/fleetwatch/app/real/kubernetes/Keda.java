package io.fleetwatch.app.real.kubernetes;

import java.util.stream.Stream;

/**
 * Stands in for KEDA's operator on one workload, by making the writes that its source code makes.
 * The HPA that it creates is run by the real controller.
 */
record Keda(Workload workload) {
  static final String DEFINITION =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: scaledobjects.keda.sh}
      spec:
        group: keda.sh
        scope: Namespaced
        names: {plural: scaledobjects, kind: ScaledObject}
        versions:
          - name: v1alpha1
            served: true
            storage: true
            subresources: {status: {}}
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      """;

  /** As Fleetwatch names the fleet. */
  String resource() {
    return Workload.NAMESPACE + "/keda-hpa-" + workload.name();
  }

  /** Creates the workload at zero, with an activation threshold of 3. */
  void create() {
    workload
        .cluster()
        .apply(
            workload.deployment(0, false)
                + """
                ---
                apiVersion: keda.sh/v1alpha1
                kind: ScaledObject
                metadata: {name: %1$s, namespace: %2$s, labels: {team: llm}}
                spec:
                  scaleTargetRef: {name: %1$s}
                  triggers: [{type: prometheus, metadata: {threshold: "10", activationThreshold: "3"}}]
                """
                    .formatted(workload.name(), Workload.NAMESPACE));
    String uid = kubectl("get", scaledObject(), "-o", "jsonpath={.metadata.uid}");
    workload
        .cluster()
        .apply(
            workload
                .hpa(1, 10, workload.externalMetric(10), "null")
                .replaceFirst(
                    "metadata: \\{name: ",
                    "metadata: {ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: %s, uid: \"%s\"}], name: keda-hpa-"
                        .formatted(workload.name(), uid)));
    setActive("False");
  }

  void wake() {
    write("deployment/" + workload.name(), "scale", "{\"spec\": {\"replicas\": 1}}");
    setActive("True");
  }

  void pause() {
    kubectl("annotate", scaledObject(), "autoscaling.keda.sh/paused=true");
    kubectl("delete", "hpa/keda-hpa-" + workload.name());
  }

  private void setActive(String status) {
    write(
        scaledObject(),
        "status",
        "{\"status\": {\"conditions\": [{\"type\": \"Active\", \"status\": \"%s\"}]}}"
            .formatted(status));
  }

  private void write(String object, String subresource, String patch) {
    kubectl(
        "patch",
        object,
        "--subresource=" + subresource,
        "--type=merge",
        "--field-manager=keda",
        "-p",
        patch);
  }

  private String scaledObject() {
    return "scaledobject/" + workload.name();
  }

  private String kubectl(String... args) {
    return workload
        .cluster()
        .kubectl(Stream.concat(Stream.of("-n", Workload.NAMESPACE), Stream.of(args)).toArray());
  }
}
