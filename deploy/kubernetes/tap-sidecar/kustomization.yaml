# Adds the tap to every Deployment labelled fleetwatch/tap=enabled. It needs Kubernetes 1.29 or later.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: fleetwatch-tap
    files:
      - fleetwatch.yaml=config.yaml
patches:
  - path: sidecar.yaml
    target:
      kind: Deployment
      labelSelector: fleetwatch/tap=enabled
