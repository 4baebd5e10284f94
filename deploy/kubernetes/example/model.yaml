apiVersion: v1
kind: Service
metadata:
  name: chat
spec:
  selector: {app: chat}
  ports:
    - {name: http, port: 80, targetPort: 8001} # The tap's port, not the server's.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chat
  labels:
    fleetwatch/tap: enabled
spec:
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
      annotations:
        fleetwatch/deployment: chat
        fleetwatch/engine: vllm
        fleetwatch/upstream: http://127.0.0.1:8000
    spec:
      terminationGracePeriodSeconds: 120
      containers:
        - name: server
          image: registry.example.com/your-model-server:1
          readinessProbe:
            httpGet: {path: /health, port: 8000}
