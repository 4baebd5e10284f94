# Routes for Fleetwatch's alerts, whether they come from its notifier or from the rules in
# ../prometheus. Both use the same names and labels. To merge this into an existing
# configuration, add the top route as a child that matches service="fleetwatch".
#
# The secrets are files in /etc/alertmanager/secrets, read each time a message is sent:
#   pagerduty-routing-key   the integration key of an Events API v2 service
#   slack-url               an incoming webhook
route:
  receiver: slack
  group_by: ["..."] # Each alert is already one incident: a leak lists all its replicas.
  group_wait: 10s
  group_interval: 1m
  repeat_interval: 4h
  routes:
    - matchers: ['alertname="FleetwatchWatchdog"']
      receiver: dead-mans-switch
      group_wait: 0s
      repeat_interval: 1m
    # These cost coverage and harm no user, so they never page, whatever their severity.
    - matchers: ['alertname=~"FleetwatchAuditCoverageLow|FleetwatchDeadLetters"']
      receiver: slack
    - matchers: ['severity="critical"']
      receiver: pagerduty

inhibit_rules:
  # With nothing running, its symptoms are no news.
  - source_matchers: ['alertname="FleetwatchDown"']
    target_matchers: ['alertname=~"FleetwatchInstanceDown|FleetwatchSourceQuiet"']
  - source_matchers: ['alertname="FleetwatchKafkaUnreachable"']
    target_matchers: ['alertname=~"FleetwatchStreamsDown|FleetwatchFindingsMissing"']

receivers:
  - name: pagerduty
    pagerduty_configs:
      - routing_key_file: /etc/alertmanager/secrets/pagerduty-routing-key
        severity: critical
        description: "{{ .CommonAnnotations.summary }}"
        client: Fleetwatch
        client_url: "{{ or .CommonAnnotations.url .ExternalURL }}"
        class: "{{ .CommonLabels.alertname }}"
        component: "{{ or .CommonLabels.deployment .CommonLabels.resource }}"
        details:
          description: "{{ .CommonAnnotations.description }}"
          evidence: "{{ .CommonAnnotations.evidence }}"
          action: "{{ .CommonAnnotations.action }}"

  - name: slack
    slack_configs:
      # Alertmanager escapes nothing, and an alert can quote a model or a client.
      - api_url_file: /etc/alertmanager/secrets/slack-url
        send_resolved: true
        mrkdwn_in: [pretext] # Not the text, which it would be by default.
        title: >-
          [{{ if eq .Status "firing" }}{{ .CommonLabels.severity | toUpper }}{{ else }}RESOLVED{{ end }}]
          {{ .CommonAnnotations.summary | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}
        title_link: "{{ or .CommonAnnotations.url .ExternalURL }}"
        fallback: "{{ .CommonLabels.alertname }} is {{ .Status }}"
        text: >-
          {{ if eq .Status "firing" }}{{ with .CommonAnnotations }}{{
          printf "%s\n%s\n%s" .description .evidence .action
          | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;"
          }}{{ end }}{{ end }}

  # Point this at a heartbeat service that pages when the calls stop:
  #   webhook_configs:
  #     - url: https://heartbeat.example.com/ping/...
  #       send_resolved: false
  - name: dead-mans-switch
