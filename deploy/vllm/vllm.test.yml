rule_files: [vllm.rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'fleetwatch_vllm_requests_total{instance="a", outcome="delivered"}', values: 0+100x30}
      - {series: 'fleetwatch_vllm_requests_total{instance="a", outcome="unsupported"}', values: 0+1x30}
      # One short outage.
      - {series: 'fleetwatch_vllm_requests_total{instance="a", outcome="unreachable"}', values: 0x16 50x14}
      - {series: 'fleetwatch_vllm_requests_total{instance="b", outcome="unknown_version"}', values: 0+100x30}
    promql_expr_test:
      - expr: count by (outcome) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{outcome="unknown_version"}', value: 1}
