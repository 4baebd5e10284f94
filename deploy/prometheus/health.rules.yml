# Fleetwatch's own health, which it can't be trusted to report. docs/runbook.md has an entry for
# each alert. Only the three that mean nothing is being watched are critical.
groups:
  - name: fleetwatch-health
    rules:
      - alert: FleetwatchWatchdog
        expr: vector(1)
        labels: {severity: none, service: fleetwatch}
        annotations:
          summary: "The path from Prometheus to Alertmanager works"
          description: "This always fires. Send it to a heartbeat service that pages when it stops."

      - alert: FleetwatchDown
        expr: absent(fleetwatch_role{role="streams"} == 1)
        for: 5m
        labels: {severity: critical, service: fleetwatch}
        annotations:
          summary: "No Fleetwatch instance is processing"
          description: "Prometheus sees no instance with the streams role, so no leak or slow scaling decision is being detected."

      - alert: FleetwatchInstanceDown
        expr: up{job=~".*fleetwatch.*"} == 0
        for: 5m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "Fleetwatch at {{ $labels.instance }} can't be scraped"
          description: "The instance is down, out of reach, or refuses Prometheus's token."

      - alert: FleetwatchKafkaUnreachable
        expr: min without (instance, pod) (fleetwatch_kafka_silence_seconds) > 120
        for: 3m
        labels: {severity: critical, service: fleetwatch}
        annotations:
          summary: "Fleetwatch can't read from Kafka"
          description: "No instance has had its offsets from Kafka for {{ $value | humanizeDuration }}. Findings are probably standing still."

      - alert: FleetwatchPartDown
        expr: fleetwatch_part_down == 1
        for: 5m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "Fleetwatch's {{ $labels.part }} part is down at {{ $labels.instance }}"
          description: "It fails again at every start. The instance's /readyz and its page give the cause and the remedy."

      - alert: FleetwatchStreamsDown
        expr: max without (instance, pod, state) (fleetwatch_streams_state{state="running"}) == 0
        for: 10m
        labels: {severity: critical, service: fleetwatch}
        annotations:
          summary: "The {{ $labels.application }} topology runs nowhere"
          description: "It has not been running on any instance for ten minutes, so its findings and alerts are standing still."

      - alert: FleetwatchStreamsFailing
        expr: sum without (instance, pod) (increase(fleetwatch_streams_failures_total[10m])) > 3
        for: 5m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "The {{ $labels.application }} topology keeps aborting"
          description: "Its transactions are being aborted and retried, usually because the schema registry is away. Findings are late until it returns."

      - alert: FleetwatchConsumerLagging
        expr: |
          max without (instance, pod) (
            fleetwatch_consumer_lag_records > 10000
            or (fleetwatch_consumer_lag_records > 50 and resets(fleetwatch_consumer_lag_records[15m]) == 0)
          )
        for: 15m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "The {{ $labels.application }} topology is behind on {{ $labels.topic }}"
          description: "{{ $value | humanize }} records are waiting. Findings are late, and tokens that wait past their topic's retention are never audited."

      - alert: FleetwatchPipelineSlow
        expr: |
          min without (instance, pod) (
            histogram_quantile(0.95, rate(fleetwatch_pipeline_delay_seconds_bucket[10m]))
          ) > 60
        for: 15m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "Findings of the {{ $labels.application }} topology arrive late"
          description: "The 95th percentile from input to finding is {{ $value | humanizeDuration }}."

      - alert: FleetwatchFindingsMissing
        expr: fleetwatch_findings_caught_up == 0 or increase(fleetwatch_findings_omitted_total[30m]) > 0
        for: 10m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "Fleetwatch at {{ $labels.instance }} does not export all findings"
          description: "It has not read the committed totals to their end, or there are more than it exports."

      - alert: FleetwatchReceiverFailing
        expr: max without (instance, pod) (fleetwatch_receiver_failing_seconds) > 300
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "Alerts are not reaching {{ $labels.receiver }}"
          description: "Every attempt has failed for {{ $value | humanizeDuration }}. The notifier keeps trying."

      - alert: FleetwatchNotificationsDropped
        expr: sum without (instance, pod, outcome) (increase(fleetwatch_notifications_total{outcome="dropped"}[1h])) > 0
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "{{ $labels.receiver }} refused an alert"
          description: "It answered 400, 413 or 422 to a message, which the notifier gave up so that later ones get through."

      - alert: FleetwatchNotifierFailing
        expr: min without (instance, pod) (increase(fleetwatch_notifier_errors_total[5m])) > 0
        for: 10m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "No notifier can read alerts for {{ $labels.receiver }}"
          description: "Reading the alerts topic keeps failing on every instance, so this receiver hears nothing."

      - alert: FleetwatchTapDropping
        expr: sum without (instance, pod) (rate(fleetwatch_tap_dropped_records_total[5m])) > 0
        for: 10m
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "The tap for {{ $labels.deployment }} is dropping records"
          description: "Requests are served as usual, but some of their tokens go unaudited ({{ $labels.reason }})."

      - alert: FleetwatchPollStale
        expr: min without (instance, pod) (fleetwatch_poll_staleness_seconds) > 900
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "The {{ $labels.feed }} feed of {{ or $labels.resource $labels.region }} is stale"
          description: "No poller has read and published it for {{ $value | humanizeDuration }}, so findings that depend on it are late or missing."

      - alert: FleetwatchCaptureStale
        expr: min without (instance, pod) (fleetwatch_capture_staleness_seconds) > 900
        labels: {severity: warning, service: fleetwatch}
        annotations:
          summary: "Data Capture for {{ $labels.deployment }} is not being read"
          description: "No instance has read its files to the end for {{ $value | humanizeDuration }}."
