# promtool test rules deploy/prometheus/*.test.yml
rule_files: [findings.rules.yml]
evaluation_interval: 1m

tests:
  - name: two instances make one alert, with Fleetwatch's own severity and a link
    interval: 1m
    external_labels: {fleetwatch_url: "https://watch.example.com"}
    input_series:
      - {series: 'fleetwatch_alert_firing{instance="a", kind="greedy_violations", severity="critical", deployment="my chat", alert_id="greedy_violations|deployment=my chat"}', values: 1x5}
      - {series: 'fleetwatch_alert_firing{instance="b", kind="greedy_violations", severity="critical", deployment="my chat", alert_id="greedy_violations|deployment=my chat"}', values: 1x5}
    alert_rule_test:
      - alertname: FleetwatchGreedyViolations
        eval_time: 1m
        exp_alerts:
          - exp_labels:
              kind: greedy_violations
              severity: critical
              service: fleetwatch
              deployment: my chat
              alert_id: greedy_violations|deployment=my chat
            exp_annotations:
              summary: Greedy requests to my chat got tokens that are not the best
              description: The server may be sampling requests with their neighbours' settings. The alert's page has the evidence and what to do.
              url: https://watch.example.com/#/alerts/greedy_violations%7Cdeployment%3Dmy%20chat

  - name: an outage of the only instance resolves nothing, and a resolution does at once
    interval: 1m
    input_series:
      - {series: 'fleetwatch_findings_caught_up{job="fleetwatch", instance="a"}', values: 1x4 stale _x18 0 1x10}
      - {series: 'fleetwatch_alert_firing{job="fleetwatch", instance="a", kind="scaling_blocked", severity="critical"}', values: 1x4 stale _x19 1x4 stale}
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 20m, exp_samples: [{labels: "{}", value: 1}]}
      - {expr: count(ALERTS), eval_time: 29m, exp_samples: [{labels: "{}", value: 1}]}
      - {expr: count(ALERTS), eval_time: 30m, exp_samples: []}
