# promtool test rules deploy/prometheus/*.test.yml
rule_files: [health.rules.yml]
evaluation_interval: 1m

tests:
  - name: two healthy instances, one of which restarts, raise only the watchdog
    interval: 1m
    input_series:
      - {series: 'up{job="fleetwatch", instance="a"}', values: 1x60}
      - {series: 'up{job="fleetwatch", instance="b"}', values: 1x20 0x2 1x36}
      - {series: 'up{job="other", instance="c"}', values: 0x60}
      - {series: 'fleetwatch_role{instance="a", role="streams"}', values: 1x60}
      - {series: 'fleetwatch_kafka_silence_seconds{instance="a"}', values: 7x60}
      - {series: 'fleetwatch_streams_state{instance="a", application="audit", state="running"}', values: 1x20 0x1 1x37}
      - {series: 'fleetwatch_streams_state{instance="a", application="audit", state="error"}', values: 0x60}
      - {series: 'fleetwatch_part_down{instance="a", part="audit"}', values: 0x20 1x1 0x37}
      - {series: 'fleetwatch_streams_failures_total{instance="a", application="audit"}', values: 0x20 1x38}
      - {series: 'fleetwatch_consumer_lag_records{instance="a", topic="busy"}', values: 900 700 800x8 600 900x9 500 700x8 600 900x9 400 800x19}
      - {series: 'fleetwatch_consumer_lag_records{instance="a", topic="idle"}', values: 4x60}
      - {series: 'fleetwatch_pipeline_delay_seconds_bucket{instance="a", le="2.0"}', values: 0+60x60}
      - {series: 'fleetwatch_pipeline_delay_seconds_bucket{instance="a", le="+Inf"}', values: 0+60x60}
      - {series: 'fleetwatch_findings_caught_up{instance="b"}', values: 1x20 0x4 1x34}
      - {series: 'fleetwatch_receiver_failing_seconds{instance="a", receiver="ops"}', values: 0x20 0+60x3 0x34}
      - {series: 'fleetwatch_notifications_total{instance="a", receiver="ops", outcome="failed"}', values: 0x20 9x38}
      - {series: 'fleetwatch_notifier_errors_total{instance="a", receiver="ops"}', values: 0x20 2x38}
      - {series: 'fleetwatch_tap_dropped_records_total{instance="b", reason="shutdown"}', values: 0x20 5x38}
      # One poller lacks credentials, and the other covers for it.
      - {series: 'fleetwatch_poll_staleness_seconds{instance="a", feed="capacity"}', values: 5x60}
      - {series: 'fleetwatch_poll_staleness_seconds{instance="b", feed="capacity"}', values: 0+60x60}
      - {series: 'fleetwatch_capture_staleness_seconds{instance="a"}', values: 30x60}
    promql_expr_test:
      - expr: count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 55m
        exp_samples: [{labels: '{alertname="FleetwatchWatchdog"}', value: 1}]

  - name: taps alone are no running Fleetwatch
    interval: 1m
    input_series:
      - {series: 'fleetwatch_role{instance="tap", role="streams"}', values: 0x10}
    alert_rule_test:
      - {alertname: FleetwatchDown, eval_time: 4m, exp_alerts: []}
      - alertname: FleetwatchDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, service: fleetwatch}
            exp_annotations:
              summary: No Fleetwatch instance is processing
              description: Prometheus sees no instance with the streams role, so no leak or slow scaling decision is being detected.

  - name: each fault raises its alert once, however many instances see it
    interval: 1m
    input_series:
      - {series: 'fleetwatch_role{instance="a", role="streams"}', values: 1x40}
      - {series: 'up{job="fleetwatch", instance="c"}', values: 0x40}
      - {series: 'fleetwatch_kafka_silence_seconds{instance="a"}', values: 0+60x40}
      - {series: 'fleetwatch_kafka_silence_seconds{instance="b"}', values: 0+60x40}
      - {series: 'fleetwatch_streams_state{instance="a", application="lag", state="running"}', values: 0x40}
      - {series: 'fleetwatch_streams_state{instance="b", application="lag", state="running"}', values: 0x40}
      - {series: 'fleetwatch_part_down{instance="a", part="lag"}', values: 1x40}
      - {series: 'fleetwatch_streams_failures_total{instance="a", application="audit"}', values: 0+2x40}
      - {series: 'fleetwatch_consumer_lag_records{instance="a", application="audit", topic="flooded"}', values: 90000-100x40}
      - {series: 'fleetwatch_consumer_lag_records{instance="b", application="audit", topic="flooded"}', values: 90000-100x40}
      - {series: 'fleetwatch_consumer_lag_records{instance="a", application="lag", topic="stuck"}', values: 0+6x40}
      - {series: 'fleetwatch_pipeline_delay_seconds_bucket{instance="a", application="audit", le="120.0"}', values: 0x40}
      - {series: 'fleetwatch_pipeline_delay_seconds_bucket{instance="a", application="audit", le="+Inf"}', values: 0+60x40}
      - {series: 'fleetwatch_findings_caught_up{instance="b"}', values: 0x40}
      - {series: 'fleetwatch_receiver_failing_seconds{instance="a", receiver="ops"}', values: 0+60x40}
      - {series: 'fleetwatch_receiver_failing_seconds{instance="b", receiver="ops"}', values: 0x40}
      - {series: 'fleetwatch_notifications_total{instance="a", receiver="ops", outcome="dropped"}', values: 0x20 1x19}
      - {series: 'fleetwatch_notifier_errors_total{instance="a", receiver="ops"}', values: 0+10x40}
      - {series: 'fleetwatch_tap_dropped_records_total{instance="a", deployment="chat", reason="queue_full"}', values: 0+10x40}
      - {series: 'fleetwatch_poll_staleness_seconds{instance="a", feed="capacity", resource="asg/chat"}', values: 0+60x40}
      - {series: 'fleetwatch_capture_staleness_seconds{instance="a", deployment="chat"}', values: 0+60x40}
    promql_expr_test:
      - expr: count by (alertname, severity) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="FleetwatchWatchdog", severity="none"}', value: 1}
          - {labels: '{alertname="FleetwatchInstanceDown", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchKafkaUnreachable", severity="critical"}', value: 1}
          - {labels: '{alertname="FleetwatchPartDown", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchStreamsDown", severity="critical"}', value: 1}
          - {labels: '{alertname="FleetwatchStreamsFailing", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchConsumerLagging", severity="warning"}', value: 2} # Two topics.
          - {labels: '{alertname="FleetwatchPipelineSlow", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchFindingsMissing", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchReceiverFailing", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchNotificationsDropped", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchNotifierFailing", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchTapDropping", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchPollStale", severity="warning"}', value: 1}
          - {labels: '{alertname="FleetwatchCaptureStale", severity="warning"}', value: 1}
    alert_rule_test:
      - alertname: FleetwatchPollStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, service: fleetwatch, feed: capacity, resource: asg/chat}
            exp_annotations:
              summary: The capacity feed of asg/chat is stale
              description: No poller has read and published it for 20m 0s, so findings that depend on it are late or missing.
