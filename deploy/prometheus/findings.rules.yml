# Fleetwatch's findings as Prometheus alerts, for teams that route everything through rules. Load
# this in place of the notifier's alerts.alertmanager, never with it, or people are paged twice.
#
# The rules follow Fleetwatch's own alerts rather than judge again, so thresholds and severities
# are set in one place, and a leak does not resolve just because traffic stopped.
groups:
  - name: fleetwatch-findings
    rules:
      # While no instance exports findings, as in a restart, the last ones seen still stand.
      - record: fleetwatch:alert_firing:max
        expr: |
          max without (instance, pod) (fleetwatch_alert_firing)
          or (last_over_time(fleetwatch:alert_firing:max[5m]) unless on (job) fleetwatch_findings_caught_up == 1)

      - alert: FleetwatchGreedyViolations
        expr: fleetwatch:alert_firing:max{kind="greedy_violations"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "Greedy requests to {{ $labels.deployment }} got tokens that are not the best"
          description: "The server may be sampling requests with their neighbours' settings. The alert's page has the evidence and what to do."
          url: &page '{{ $externalLabels.fleetwatch_url }}/#/alerts/{{ $labels.alert_id | urlquery | reReplaceAll "[+]" "%20" }}'

      - alert: FleetwatchSamplingViolations
        expr: fleetwatch:alert_firing:max{kind="sampling_violations"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "Sampled requests to {{ $labels.deployment }} broke their own settings"
          description: "Tokens fell outside top_k, top_p or min_p, or sampling turned greedy. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchDegenerateOutput
        expr: fleetwatch:alert_firing:max{kind="degenerate_output"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "{{ $labels.deployment }} generates from NaN or uniform logits"
          description: "Users are getting nonsense. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchReplicaOutlier
        expr: fleetwatch:alert_firing:max{kind="replica_outlier"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "A replica of {{ $labels.deployment }} ends its replies badly"
          description: "It loops, hits the length limit or fails far more often than its peers. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchReplicaDrift
        expr: fleetwatch:alert_firing:max{kind="replica_drift"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "The replicas of {{ $labels.deployment }} compute different things"
          description: "They give different logprobs for the same prompts. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchDecisionLagOverLimit
        expr: fleetwatch:alert_firing:max{kind="decision_lag_over_limit"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "The scaling policy of {{ $labels.resource }} is late"
          description: "Load rose, and the limit passed before the policy asked for more capacity. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchScalingBlocked
        expr: fleetwatch:alert_firing:max{kind="scaling_blocked"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "{{ $labels.resource }} can't scale out"
          description: "Requests for more capacity fail, or the autoscaler can't read its metric. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchFleetAtMaximum
        expr: fleetwatch:alert_firing:max{kind="fleet_at_maximum"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "{{ $labels.resource }} is at its maximum"
          description: "Load is high, and the policy may ask for no more. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchCapacityNotArriving
        expr: fleetwatch:alert_firing:max{kind="capacity_not_arriving"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "Capacity for {{ $labels.resource }} is not arriving"
          description: "Fewer are in service than desired, and there is no progress. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchNoCapacity
        expr: fleetwatch:alert_firing:max{kind="no_capacity"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "{{ $labels.resource }} has nothing in service"
          description: "Every replica is down, or demand has not woken the fleet from zero. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchRuleFailed
        expr: fleetwatch:alert_firing:max{kind="rule_failed"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "A rule failed, and Fleetwatch has set something aside"
          description: "One fleet, study or deployment is not being judged. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchAuditCoverageLow
        expr: fleetwatch:alert_firing:max{kind="audit_coverage_low"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "Few greedy tokens of {{ $labels.deployment }} can be verified"
          description: "A leak could go unseen. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchSourceQuiet
        expr: fleetwatch:alert_firing:max{kind="source_quiet"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "Nothing is arriving for {{ or $labels.resource $labels.deployment }}"
          description: "Its source has stopped reporting, so it is not being watched. The alert's page has the evidence and what to do."
          url: *page

      - alert: FleetwatchDeadLetters
        expr: fleetwatch:alert_firing:max{kind="dead_letters"}
        labels: {severity: "{{ $labels.severity }}", service: fleetwatch}
        annotations:
          summary: "Records on {{ $labels.topic }} could not be used"
          description: "They were set aside as dead letters, and no finding includes them. The alert's page has the evidence and what to do."
          url: *page
