# Fleetwatch, and a vLLM that reports to it from the inside. deploy/vllm/Dockerfile builds its image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - model.yaml
images:
  - name: fleetwatch
    newName: registry.example.com/fleetwatch
  - name: vllm-fleetwatch
    newName: registry.example.com/vllm-fleetwatch
