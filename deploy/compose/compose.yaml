# A whole stack on one machine, for trying Fleetwatch on a real broker and registry:
#   FLEETWATCH_TOKEN=$(openssl rand -hex 16) docker compose -f deploy/compose/compose.yaml up --build
# Every published port is on loopback.
name: fleetwatch

services:
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:9092
      interval: 10s
      retries: 12

  registry:
    image: confluentinc/cp-schema-registry:8.0.0
    depends_on:
      kafka: {condition: service_healthy}
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:9092
      SCHEMA_REGISTRY_SCHEMA_COMPATIBILITY_LEVEL: full_transitive

  fleetwatch:
    image: fleetwatch:0.2.0
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    depends_on: [kafka, registry, alertmanager]
    restart: unless-stopped
    stop_grace_period: 2m
    mem_limit: 2g
    environment:
      FLEETWATCH_CONFIG: /etc/fleetwatch/fleetwatch.yaml
      FLEETWATCH_TOKEN: ${FLEETWATCH_TOKEN:?Set FLEETWATCH_TOKEN to a token of your choosing for the API}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./fleetwatch.yaml:/etc/fleetwatch/fleetwatch.yaml:ro
      - fleetwatch:/var/lib/fleetwatch

  prometheus:
    image: prom/prometheus:v3.5.0
    secrets: [fleetwatch-token]
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ../prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports:
      - 127.0.0.1:9093:9093
    volumes:
      - ../alertmanager:/etc/alertmanager:ro

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards:ro

secrets:
  fleetwatch-token:
    environment: FLEETWATCH_TOKEN

volumes:
  kafka:
  fleetwatch:
  prometheus:
