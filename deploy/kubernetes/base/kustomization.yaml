apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - fleetwatch.yaml
labels:
  - pairs:
      app.kubernetes.io/name: fleetwatch
    includeSelectors: true
configMapGenerator:
  - name: fleetwatch
    files:
      - fleetwatch.yaml=config.yaml
