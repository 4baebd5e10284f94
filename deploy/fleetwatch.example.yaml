# Every key of Fleetwatch's configuration. Copy only what you need: an empty file is valid.
# Each value here is the default, unless its line ends in "required" or "example".
# `fleetwatch doctor --config FILE` checks a file, and everything that the file points at.
#
# ${NAME} is an environment variable, and an error if unset. Inside {...} or [...], put it in
# quotes. ${NAME:-text} has a fallback, and $${NAME} is the text ${NAME} itself.
# Put single quotes around a secret that holds punctuation, or use a variable.
# A duration needs its unit: 500ms, 120s, 2m30s, 6h, 7d.
# A relative path starts from the working directory.

deployments:
  # The name in findings, of up to 200 characters.
  - name: chat  # required
    # vllm, vllm-gaudi, sglang, tgi, llamacpp, ollama, or openai for any compatible server.
    engine: openai
    # The request fields that the server applies when a request omits them, or {} for none.
    # `fleetwatch probe` finds them. Until you declare them, leak alerts stay warnings.
    defaults: {repetition_penalty: 1.05}  # example
    # raw, processed or logits, if the server was started in another mode than its engine's usual.
    # With logits, only greedy and top_k violations can be found.
    logprobs: processed  # example
    # Request fields that don't affect sampling.
    harmless: [tenant_id]  # example
    # Which tokens' text is published: disputed, all or none. Disputed is a greedy token with a gap
    # and no excuse, and the best token in its place. Prompts are never published or logged.
    token_text: disputed

    tap:
      # Plain HTTP/1.1, with no authentication: whoever reaches the tap reaches the upstream.
      listen: 127.0.0.1:8001  # required
      # Scheme, host and port, with no path. No request can send the tap elsewhere.
      upstream: https://chat.internal:8000  # required
      # PEM certificates to trust in place of the JVM's. The host name is always verified.
      ca_file: ${CA_FILE}  # example
      # Forward the client's Host header instead of the upstream's name.
      preserve_host: false
      # By default the upstream's address and port, so set it in a sidecar, where that is 127.0.0.1.
      replica: ${POD_NAME}  # example
      # Your promise that all requests reach the replica through this tap, which allows the
      # hidden_default hint. Ignored on a deployment with a canary, and for ten minutes after the
      # tap drops a record or relays a POST that it can't read. Not with replica_header.
      sees_all_traffic: false
      # Event loops. By default one for each core, and at most 4.
      threads: 2  # example
      # How long requests may take to finish at shutdown. Keep the pod's grace period longer.
      drain: 25s
      # Off by default. Logprobs cost throughput, and can crash an unpatched vllm-gaudi.
      # `inject_logprobs: 0.05` is short for that fraction alone.
      inject_logprobs:
        # The share of greedy requests to ask on, from 0 to 1.
        fraction: 0.05  # required
        # Also ask on sampled requests whose temperature is known.
        sampled: false
        # Injected requests in flight through this tap. Further ones go as they came.
        max_concurrent: 8
        # While this file exists, nothing is injected. It is checked every second, so touch it or
        # mount it from a ConfigMap. By default, inject-logprobs.off in the data folder.
        off_switch: /etc/fleetwatch/inject-logprobs.off  # example

    # A lighter probe, repeated. `fleetwatch probe --help` explains the keys that are also flags.
    canary:
      # Aim it at the server. Through a tap, its tokens would count twice.
      url: https://chat-replicas.internal:8000  # required
      each_address: false
      api_key: ${CHAT_KEY}  # example
      ca_file: ${CA_FILE}  # example
      # By default, the first that the server lists.
      model: tiny-chat  # example
      # The pause between rounds.
      every: 5m
      quiet_requests: 2
      requests: 16
      waves: 0
      allow_sampled: false
      concurrency: 4
      prompt_tokens: 2500
      max_tokens: 64
      time_limit: 2m
      # Compare up to 256 replicas with each other, if each_address, urls, replica_header or
      # data-parallel ranks tell them apart.
      compare_replicas: true
      least_effect: 0.1

  - name: behind-a-balancer  # required
    tap:
      listen: 127.0.0.1:8002  # required
      upstream: http://balancer.internal:8000  # required
      # In place of replica: a response header that names it. A reply without one has no replica.
      replica_header: X-Served-By  # example
    canary:
      # In place of url, when no one name resolves to every replica.
      urls: ["http://chat-0.internal:8000", "http://chat-1.internal:8000"]  # example
      replica_header: X-Served-By  # example

  - name: on-sagemaker  # required
    canary:
      # In place of url. The container must take OpenAI's chat shape.
      sagemaker_endpoint: chat  # example
      variant: AllTraffic  # example
      inference_component: chat-model  # example
    capture:
      # Data Capture's destination, or one endpoint's or variant's folder in it.
      # Everything below it counts as this deployment.
      uri: s3://my-bucket/capture/chat  # required
      # Between listings, from 1s to under 1h.
      interval: 30s
      # How long after the end of its folder's hour a file may still arrive, up to 12h.
      lateness: 1h

fleets:
  # On AWS: endpoint/NAME/variant/VARIANT, inference-component/NAME, service/CLUSTER/NAME or
  # autoScalingGroupName/NAME. The keys down to metric_lateness are for every fleet and every
  # discovery rule, on any platform.
  - resource: service/gpu/vllm  # required
    # The limit on decision lag. By default it follows from the policy.
    max_decision_lag: 120s  # example
    # How long fewer may be in service than desired, with no progress. By default 15m.
    max_availability_lag: 10m  # example
    # Latency above this is an onset. It catches a policy that watches the wrong metric.
    # Except on SageMaker, it needs a latency.
    slo: 1500ms  # example
    # Load above this is an onset. By default the policy's, and required with a load of your own.
    load_threshold: 20  # example
    # Demand above this must wake the fleet from zero. By default 0, or under KEDA the first
    # trigger's activation threshold or the formula's activationTarget.
    wake_threshold: 1  # example
    # Follow only this scaling policy, rather than all. On Prometheus, a label for findings.
    policy: queue  # example
    # Credit calls to the platform's API to the policy, as Cluster Autoscaler needs.
    external_scaler: false
    # Between polls of the counts, up to 5m. It bounds the precision of any lag read from polls.
    poll_interval: 10s
    # Between reads of the signals, up to 5m.
    metric_interval: 60s
    # How long after its end a bucket is still read again, up to 1h. A longer time costs nothing,
    # and episodes settle later.
    metric_lateness: 10m
    # A CloudWatch metric in place of the main alarm's. Wrong dimensions or too fine a period give
    # no points and no error, so run `fleetwatch doctor`.
    load:
      namespace: Serving  # required
      metric: QueuedRequests  # required
      dimensions: {Service: vllm}  # example
      statistic: Average
      # 1s, 5s, 10s, 20s, 30s or whole minutes.
      period: 60s
    # The fleet's total load, in the unit of load times the count. It shows that a fleet at zero is
    # wanted. It has the keys of load.
    demand:
      namespace: Serving  # required
      metric: QueuedRequests  # required
      statistic: Sum
    # Likewise. By default SageMaker's ModelLatency. It is read only with slo or this block, or for
    # a run that has an SLO: up to 24 hours back, if the run is declared afterwards.
    latency:
      namespace: AWS/ApplicationELB  # required
      metric: TargetResponseTime  # required
      dimensions: {LoadBalancer: app/llm/50dc6c495c0c9188}  # example
      statistic: p95
      # seconds, milliseconds or microseconds.
      unit: seconds  # required

  # On Kubernetes: NAMESPACE/NAME of an HPA. KEDA's is keda-hpa- and the ScaledObject's name.
  - hpa: llm/chat  # required
    poll_interval: 15s
    metric_interval: 15s
    metric_lateness: 1m
    # For report and replay, and for two signals that the cluster lacks. The keys are as below.
    prometheus:
      url: http://prometheus.monitoring:9090  # required
      # Added to the history queries, to tell this cluster's kube-state-metrics from others.
      labels: {cluster: prod}  # example
      demand: sum(gateway_requests_waiting{service="chat"})  # example

  # Anything else in Prometheus, under any name. Each query must give one series.
  - resource: llm/embeddings  # required
    # Takes the region's place in the fleet's identity.
    cluster: prod  # example
    load_threshold: 11  # example
    # Prometheus does not show an HPA's behavior. Give its scale-up window, if it has one,
    stabilization: 60s  # example
    # and the period over which it limits growth, if that is over 15s.
    cooldown: 60s  # example
    poll_interval: 15s
    metric_interval: 15s
    metric_lateness: 1m
    prometheus:
      # Redirects are not followed.
      url: http://prometheus.monitoring:9090  # required
      # Sent with each request. Put credentials here. Requests are not signed.
      headers: {X-Scope-OrgID: llm}  # example
      # The count that was asked for, and the count in service.
      desired: max(kube_deployment_spec_replicas{deployment="embeddings"})  # required
      ready: max(kube_deployment_status_replicas_ready{deployment="embeddings"})  # required
      # The most that the policy may ask for.
      max: max(kube_horizontalpodautoscaler_spec_max_replicas{horizontalpodautoscaler="embeddings"})  # example
      # Replicas on the newest version. Its rise shows that a slow deploy is getting on.
      updated: max(kube_deployment_status_replicas_updated{deployment="embeddings"})  # example
      # Replicas, ready or not. An HPA shares the load among a deploy's extra pods too.
      existing: max(kube_deployment_status_replicas{deployment="embeddings"})  # example
      # The fleet's total load.
      demand: sum(requests_waiting{service="embeddings"})  # example
      # Load for each replica. Best left out: it is then demand over the greater of desired and
      # existing, if the fleet has a load_threshold.
      load: avg(requests_waiting{service="embeddings"})  # example
      # In seconds.
      latency: max(request_p95_seconds{service="embeddings"})  # example

# Rules that find up to 500 fleets in all. A fleet named above keeps its own settings. Otherwise
# the first rule that finds a fleet applies.
discovery:
  # On AWS, every five minutes. A rule needs name or tags, and its slo applies only on SageMaker.
  # A pattern (*, ?) for the name of the endpoint, component, service or group.
  - name: chat-*  # example
    # Tags that it must all have, whose values are patterns. A variant has its endpoint's tags.
    tags: {team: llm-*}  # example
    kinds: [variant, inference-component, ecs-service, auto-scaling-group]
  # On Kubernetes, each minute. "*" is all namespaces. A rule takes no slo, latency or demand.
  - namespace: llm  # required
    # Exact labels of the HPA itself. KEDA copies a ScaledObject's labels to its HPA.
    labels: {team: inference}  # example

# A fleet, discovery rule, canary or capture may have its own region, role_arn and external_id.
aws:
  # By default the SDK's, such as AWS_REGION.
  region: us-east-1  # example
  # A role to assume, with the session name fleetwatch. Its account becomes part of a fleet's
  # identity, so adding a role starts a new history.
  role_arn: arn:aws:iam::123456789012:role/fleetwatch  # example
  # For that role's trust policy.
  external_id: ${EXTERNAL_ID}  # example
  # For each action, region and role. AWS allows a whole account 9 DescribeAlarms a second, and 20
  # DescribeServices. At 5, one region keeps its intervals up to:
  #   counts      50 SageMaker endpoints and 50 components, 500 ECS services (in up to 50 calls)
  #               and 2,500 groups
  #   activities  75 fleets, or 150 whose activities fit on one page (read every 30s)
  #   policies    300 fleets (read every 60s)
  # Beyond that, raise poll_interval, or raise this within your account's quotas.
  calls_per_second: 5
  # One URL for every service, to reach a stand-in such as moto.
  endpoint: http://127.0.0.1:5000  # example
  # Fixed credentials in place of the SDK's default chain.
  access_key_id: test  # example
  secret_access_key: test  # example

# An hpa entry or a discovery rule may override any of these.
kubernetes:
  # By default $KUBECONFIG or ~/.kube/config, and without one the pod's service account.
  kubeconfig: ${KUBECONFIG}  # example
  # By default the current one.
  context: prod-admin  # example
  # Takes the region's place in a fleet's identity, so a change starts a new history.
  # By default the context if you set one, and otherwise empty.
  cluster: prod  # example
  # The controller manager's --horizontal-pod-autoscaler-sync-period, which the API does not show.
  sync_period: 15s
  # Its --horizontal-pod-autoscaler-tolerance. An HPA's own behavior.scaleUp.tolerance comes first.
  tolerance: 0.1

alerts:
  # Each type of receiver takes a URL, a mapping like the webhook's, or a list of either.
  # No log, metric or command prints a URL. Redirects are not followed, and TLS uses the JVM's
  # trust store. user:password@ before the host is sent as basic authentication.
  # Give the base URL of every Alertmanager replica, and not a load balancer.
  alertmanager: ["http://alertmanager-0:9093", "http://alertmanager-1:9093"]  # example
  slack: ${SLACK_WEBHOOK}  # example
  webhook:
    - url: https://incidents.example.com/fleetwatch  # required
      # Stands for the receiver in logs, metrics and its consumer group, <prefix>-notify-<name>.
      # By default the type and a hash of the URL, so a change of URL then loses the backlog.
      name: incidents  # example
      min_severity: critical  # example
      # For Alertmanager and webhooks.
      bearer_token: ${WEBHOOK_TOKEN}  # example
      # For webhooks, which are otherwise unsigned. After whsec_ it is a key in Base64. Any other
      # secret is the key itself, in UTF-8.
      signing_secret: ${WEBHOOK_SECRET}  # example
  # For the receivers that have none of their own. Milder alerts are not sent. No rule uses info,
  # so it lets everything through.
  min_severity: info
  signing_secret: ${WEBHOOK_SECRET}  # example

  tokens:
    # A leak is critical when this many exchanges have a violation within this time.
    critical_exchanges: 3
    critical_window: 10m
    # The fewest clean tokens under concurrent load that resolve a leak,
    resolve_tokens: 10000
    # and the least time since its last violation. That wait doubles, up to 64 times its length,
    # whenever the alert returns within an hour.
    resolve_after: 1m
    # Keep it below the fraction of requests that get logprobs. 0 turns the coverage alert off.
    min_coverage: 0.5
    # Coverage is judged on at least this many greedy tokens, from the latest half to whole window.
    # Replicas are compared with their peers over the same window.
    coverage_tokens: 10000
    coverage_window: 10m
    # The silence allowed to a deployment. POSTs and the Java API can be quiet only after 15 minutes
    # of steady records, so one upload never is. A probe never is, and does not hide a silent tap.
    quiet_after: 15m
    # Tokens older than this when they reach Kafka are counted, but never touch an alert.
    max_age: 1h
    # The longest wait between updates of a firing alert's evidence. A new severity goes at once.
    update_every: 1m

  fleets:
    # The silence allowed to a fleet's polls, or three intervals if that is longer. Metrics and
    # activities get three times as long, and at least 6 minutes.
    quiet_after: 5m
    # How long a cause must be gone before its alert resolves, or becomes a warning.
    resolve_after: 10m
    # How long a fleet that was serving may have none in service.
    no_capacity_after: 2m
    # How long an autoscaler may be unable to read its metric or set the count.
    blind_after: 5m
    # How late metrics may be. Alerts treat the newest bucket as current for 10 minutes plus this.
    metric_delay: 5m
    # How long a late decision stays a cause for alert, while its capacity is awaited.
    late_decision_hold: 10m
    # A fleet's alerts resolve once nothing is heard of it for this long. Until then, a fleet that
    # you remove from this file keeps its alerts, and is reported as quiet.
    forget_after: 24h

  dead_letters:
    # How many from one topic, with no quiet spell between them, fire the alert.
    threshold: 1
    # The quiet spell that resolves it.
    resolve_after: 15m

audit:
  # The length of a token window, in whole seconds that divide a day.
  window: 1m
  # How long a window takes late tokens, from its end or its latest token. Later ones go to the
  # totals alone, with a warning in the log.
  window_retention: 2d
  # When an idle replica, model or deployment is forgotten. If it returns, its total starts at zero.
  idle_retention: 7d
  # How long a repeated exchange is recognised.
  repeat_retention: 24h
  # Further ones are counted under the name (other), though violations keep their true names.
  # The last two are for each deployment, where a replica counts once for each of its models.
  max_deployments: 200
  max_models: 100
  max_replicas: 5000
  # Tasks that share windows and alerts. max_deployments applies to each.
  # A change needs a reset of the Streams application.
  partitions: 1

lag:
  # The lengths of lag windows, in whole seconds up to 24h.
  windows: [5m, 1h]
  # How much older than a fleet's newest fact a live fact may be. At most retention.
  lateness: 72h
  # How long a fleet's facts, an idle fleet or an import stay in state. A fleet polled every 10s,
  # with 60s metrics, adds about 20,000 small entries a day. Published episodes, trials and rankings
  # outlast it, but an idle fleet's status is deleted.
  retention: 168h
  # How long an unchanged trial counts in its study's next ranking.
  study_retention: 2160h
  # The wait for sources that don't say how far they are complete, such as a POST.
  settle_after: 5m

http:
  # Beyond loopback, it needs token or allow_unauthenticated. With neither, data is served only
  # under a loopback name or the host of public_url, so that another site can't read it by pointing
  # its own name at 127.0.0.1. A browser's write from another site's page is always refused.
  listen: 127.0.0.1:8080
  # /api and /metrics then need "Authorization: Bearer TOKEN". Commands read $FLEETWATCH_TOKEN.
  token: ${FLEETWATCH_TOKEN}  # example
  # For a network that is itself the guard.
  allow_unauthenticated: false
  # Where people reach the page, for links in alerts. By default the listening address.
  public_url: https://fleetwatch.example.com  # example
  # The largest body of a POST. Gzipped exchanges may unzip to 16 times this.
  max_body_mb: 32
  # PEM files.
  tls:
    certificate: ${TLS_CERTIFICATE}  # required
    key: ${TLS_KEY}  # required

# What the API and the page keep in memory. When a view is full, the deployment, fleet or study
# that holds most loses its oldest items. On OpenJDK 17 an item was measured at about 1 KB and a
# point at under 100 bytes, so full views take about 500 MiB. Raise the heap with these limits.
views:
  # From when Kafka received an item, so imported history stays as long as anything else.
  # Firing alerts, trials, rankings, fleets and replicas do not age.
  retention: 7d
  # For violations, and for token windows: a week for 10 busy replicas, and 16 hours for 100.
  # A large item counts as several. Every other list holds a fifth of this, but at least 1,000
  # (or max_items, if that is lower).
  max_items: 100000
  # For each of load, latency and polls: a week for 8 fleets polled every 10s, and 14 hours for 100.
  max_points: 500000

# Leave out kafka and schema_registry for the embedded broker and registry.
# Any Kafka client property, which every client gets. A near miss of a real one is refused. So are
# those that Fleetwatch's guarantees rest on: acks, enable.idempotence, enable.auto.commit,
# isolation.level, group.id, transactional.id and the serializers.
kafka:
  bootstrap.servers: broker-1:9096  # required
  security.protocol: SASL_SSL  # example
  # For MSK IAM, whose library is included, use port 9098 and:
  #   sasl.mechanism: AWS_MSK_IAM
  #   sasl.jaas.config: software.amazon.msk.auth.iam.IAMLoginModule required;
  #   sasl.client.callback.handler.class: software.amazon.msk.auth.iam.IAMClientCallbackHandler
  sasl.mechanism: SCRAM-SHA-512  # example
  sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username="fleetwatch" password="${KAFKA_PASSWORD}";  # example
  # For a private CA.
  ssl.truststore.type: PEM  # example
  ssl.truststore.location: ${CA_FILE}  # example

# The names are Confluent's.
schema_registry:
  # One or more URLs. A timeout, 408, 429 or 5xx moves on to the next.
  schema.registry.url: https://registry.example.com  # required
  # USER:PASSWORD. Or give bearer.auth.token, a static token. OAuth needs Confluent's serde.
  basic.auth.user.info: ${REGISTRY_LOGIN}  # example
  # By default USER_INFO if that is set, and otherwise URL.
  basic.auth.credentials.source: USER_INFO  # example
  # Kafka's ssl.truststore.*, ssl.keystore.* and ssl.key.password, each after "schema.registry.".
  # By default the JVM's trust store. The host name is always verified.
  schema.registry.ssl.truststore.type: PEM  # example
  schema.registry.ssl.truststore.location: ${CA_FILE}  # example
  # By default true. With false, run `fleetwatch setup` first and before each upgrade.
  auto.register.schemas: false  # example
  # By default false. With auto-registration off, write under the subject's latest id, provided
  # that it has Fleetwatch's layout.
  use.latest.version: true  # example

# These apply when a topic is created. Fleetwatch never changes an existing topic.
topics:
  # Starts the name of every topic, consumer group and transactional id.
  prefix: fleetwatch
  # The most threads that can share the audit.
  token_partitions: 12
  # For every other topic. The five fleet topics must keep one count.
  partitions: 4
  # Also for the internal topics. By default the broker's.
  replication_factor: 3  # example
  # Kafka's topic settings, by a topic's name without the prefix. An empty value is the broker's.
  settings:
    # Internal topics too.
    all: {min.insync.replicas: 2}  # example
    tokens: {retention.ms: 3600000, retention.bytes: ""}  # example

streams:
  # For each topology.
  threads: 1
  # Warm copies of state on other instances, if there are any.
  standby_replicas: 1
  # Cache and write buffers, shared by all stores, outside the heap.
  rocksdb_memory_mb: 128
  # Any Kafka Streams property but application.id, processing.guarantee and state.dir.
  properties: {commit.interval.ms: 500}  # example

# Any Kafka Serde for specific Avro records, in place of Fleetwatch's own. It handles topic values
# and not state, and uses Fleetwatch's Avro and Kafka classes.
serde:
  class: io.confluent.kafka.streams.serdes.avro.SpecificAvroSerde  # required
  # A folder of jars.
  path: ${PLUGIN_FOLDER}  # required
  # Given to it after the schema_registry block.
  properties: {avro.remove.java.properties: true}  # example
