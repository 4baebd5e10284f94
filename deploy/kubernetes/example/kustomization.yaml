# Fleetwatch, and a model server with the tap beside it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - model.yaml
components:
  - ../tap-sidecar
images:
  - name: fleetwatch
    newName: registry.example.com/fleetwatch
