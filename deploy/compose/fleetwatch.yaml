kafka:
  bootstrap.servers: kafka:9092
schema_registry:
  schema.registry.url: http://registry:8081
http:
  listen: 0.0.0.0:8080
  public_url: http://127.0.0.1:8080
  token: ${FLEETWATCH_TOKEN}
alerts:
  alertmanager: http://alertmanager:9093
