global:
  scrape_interval: 15s
  evaluation_interval: 15s
  external_labels:
    # Where people reach the live page, for links in alerts. The same as http.public_url.
    fleetwatch_url: http://127.0.0.1:8080

rule_files:
  - health.rules.yml
  # Turn this on only in place of the notifier's alerts.alertmanager, or people are paged twice.
  # - findings.rules.yml

alerting:
  alert_relabel_configs:
    - action: labeldrop
      regex: fleetwatch_url
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: fleetwatch
    authorization:
      credentials_file: /run/secrets/fleetwatch-token # http.token
    static_configs:
      - targets: [fleetwatch:8080]
