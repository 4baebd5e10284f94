# Annotate this with the role in deploy/iam to poll AWS.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetwatch
---
apiVersion: v1
kind: Service
metadata:
  name: fleetwatch
spec:
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fleetwatch
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: fleetwatch
---
# State can be rebuilt from Kafka. The volumes only make restarts quick.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: fleetwatch
spec:
  serviceName: fleetwatch
  replicas: 2
  podManagementPolicy: Parallel
  template:
    spec:
      serviceAccountName: fleetwatch
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: fleetwatch
      containers:
        - name: fleetwatch
          image: fleetwatch:0.2.0
          args: [serve]
          env:
            - name: FLEETWATCH_CONFIG
              value: /etc/fleetwatch/fleetwatch.yaml
          envFrom:
            - secretRef:
                name: fleetwatch
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          # Not /readyz: a failed topology is down on every instance, and the page must stay in
          # reach to say so. If you give these pods a tap, probe /readyz/tap.
          readinessProbe:
            httpGet: {path: /readyz/web, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 12
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/fleetwatch, readOnly: true}
            - {name: data, mountPath: /var/lib/fleetwatch}
            - {name: tmp, mountPath: /tmp} # RocksDB unpacks its library here.
      volumes:
        - name: config
          configMap: {name: fleetwatch}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
