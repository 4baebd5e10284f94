# The variables come from the Secret named fleetwatch.
kafka:
  bootstrap.servers: ${KAFKA_BOOTSTRAP_SERVERS}
schema_registry:
  schema.registry.url: ${SCHEMA_REGISTRY_URL}
http:
  listen: 0.0.0.0:8080
  token: ${FLEETWATCH_TOKEN}
  # Alerts link to the page here, so set it to the address that people use.
  public_url: ${FLEETWATCH_PUBLIC_URL:-http://fleetwatch:8080}
