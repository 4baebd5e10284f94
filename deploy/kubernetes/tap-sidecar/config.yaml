# The pod's annotations give the deployment, engine and upstream; the rest is the Secret's.
kafka:
  bootstrap.servers: ${KAFKA_BOOTSTRAP_SERVERS}
schema_registry:
  schema.registry.url: ${SCHEMA_REGISTRY_URL}
http:
  listen: 0.0.0.0:9464
  allow_unauthenticated: true # With only the tap role, it serves health and metrics alone.
deployments:
  - name: ${TAP_DEPLOYMENT}
    engine: ${TAP_ENGINE:-openai}
    tap:
      listen: 0.0.0.0:8001
      upstream: ${TAP_UPSTREAM:-http://127.0.0.1:8000}
      replica: ${POD_NAME}
      threads: 2
