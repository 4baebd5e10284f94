# All that Fleetwatch needs to watch HPAs. It only reads. Bind it to Fleetwatch's service account:
#   kubectl create clusterrolebinding fleetwatch --clusterrole=fleetwatch --serviceaccount=NAMESPACE:fleetwatch
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwatch
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, list, watch]
  # What the HPAs scale. Add these two rules for any other kind, such as an Argo Rollout.
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments/scale, statefulsets/scale]
    verbs: [get]
  # To say why pods are not ready.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  # To tell a dead HPA controller from a steady load.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [kube-controller-manager]
    verbs: [get]
