package io.fleetwatch.producers.fleets.kubernetes;

/** A kind of object as the API's paths, and RBAC, name it. */
record ApiResource(String group, String version, String plural) {
  static final ApiResource HPAS = new ApiResource("autoscaling", "v2", "horizontalpodautoscalers");
  static final ApiResource SCALED_OBJECTS = new ApiResource("keda.sh", "v1alpha1", "scaledobjects");
  static final ApiResource LEASES = new ApiResource("coordination.k8s.io", "v1", "leases");
  static final ApiResource PODS = new ApiResource("", "v1", "pods");

  /** The objects of one kind in one namespace, which is what a watch covers. */
  record InNamespace(ApiResource resource, String namespace) {}

  InNamespace in(String namespace) {
    return new InNamespace(this, namespace);
  }

  @Override
  public String toString() {
    return group.isEmpty() ? plural : plural + "." + group;
  }
}
