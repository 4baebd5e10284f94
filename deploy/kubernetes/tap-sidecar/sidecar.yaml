apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      # A native sidecar is stopped only after the model server has finished its streams.
      initContainers:
        - name: fleetwatch-tap
          image: fleetwatch:0.2.0
          restartPolicy: Always
          args: [serve, --roles, tap]
          env:
            - name: FLEETWATCH_CONFIG
              value: /etc/fleetwatch/fleetwatch.yaml
            - name: FLEETWATCH_DATA
              value: /tmp/fleetwatch
            - name: FLEETWATCH_JAVA_OPTS
              value: -Xmx256m -XX:MaxDirectMemorySize=96m -XX:+UseSerialGC
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: TAP_DEPLOYMENT
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['fleetwatch/deployment']"}
            - name: TAP_ENGINE
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['fleetwatch/engine']"}
            - name: TAP_UPSTREAM
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['fleetwatch/upstream']"}
            # Not the whole Secret: a model's pod has no use for the API's token.
            - name: KAFKA_BOOTSTRAP_SERVERS
              valueFrom:
                secretKeyRef: {name: fleetwatch, key: KAFKA_BOOTSTRAP_SERVERS}
            - name: SCHEMA_REGISTRY_URL
              valueFrom:
                secretKeyRef: {name: fleetwatch, key: SCHEMA_REGISTRY_URL}
          ports:
            - {name: tap, containerPort: 8001}
            - {name: tap-metrics, containerPort: 9464}
          # With only the tap role, neither route depends on Kafka or the registry, so an outage
          # of either can't take the model's pod out of service.
          startupProbe:
            httpGet: {path: /readyz, port: tap-metrics}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: tap-metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: fleetwatch-tap-config, mountPath: /etc/fleetwatch, readOnly: true}
            - {name: fleetwatch-tap-tmp, mountPath: /tmp}
      volumes:
        - name: fleetwatch-tap-config
          configMap: {name: fleetwatch-tap}
        - name: fleetwatch-tap-tmp
          emptyDir: {}
