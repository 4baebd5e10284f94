# For the Prometheus that scrapes vLLM. Fleetwatch can't count requests that never reach it.
groups:
  - name: fleetwatch-vllm
    rules:
      - alert: FleetwatchVllmDropping
        expr: sum without (instance, pod) (rate(fleetwatch_vllm_requests_total{outcome!~"delivered|unsupported"}[5m])) > 0
        for: 10m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "vLLM is not sending all requests to Fleetwatch ({{ $labels.outcome }})"
          description: "Requests are served as usual, but some go unaudited. vLLM's log says why."
