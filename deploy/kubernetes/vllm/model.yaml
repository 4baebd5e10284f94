apiVersion: v1
kind: Service
metadata:
  name: chat
spec:
  selector: {app: chat}
  ports:
    - {name: http, port: 80, targetPort: 8000}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chat
spec:
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
    spec:
      terminationGracePeriodSeconds: 120
      containers:
        - name: server
          image: vllm-fleetwatch:0.35.0
          args: [your-organisation/your-model]
          env:
            - name: FLEETWATCH_URL
              value: http://fleetwatch:8080
            - name: FLEETWATCH_TOKEN
              valueFrom:
                secretKeyRef: {name: fleetwatch, key: FLEETWATCH_TOKEN}
            - name: FLEETWATCH_DEPLOYMENT
              value: chat
            # To switch off on every replica, with no restart:
            #   kubectl create configmap fleetwatch-vllm --from-literal=off=
            - name: FLEETWATCH_OFF_FILE
              value: /etc/fleetwatch-vllm/off
          volumeMounts:
            - {name: fleetwatch-switch, mountPath: /etc/fleetwatch-vllm, readOnly: true}
          readinessProbe:
            httpGet: {path: /health, port: 8000}
          resources:
            limits: {nvidia.com/gpu: 1}
      volumes:
        - name: fleetwatch-switch
          configMap: {name: fleetwatch-vllm, optional: true}
