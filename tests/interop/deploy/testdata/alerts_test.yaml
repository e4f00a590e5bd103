rule_files: [../../../../deploy/alerts.yaml]
tests:
  - name: a daemon in health raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="stratad"}', values: 1+0x150}
      - {series: 'stratad_table_state{table="t",state="stopped"}', values: 0+0x150}
      - {series: 'stratad_table_state{table="t",state="paused"}', values: 0+0x145 1+0x4}
      - {series: 'stratad_table_lag_seconds{table="t"}', values: 2+0x150}
      - {series: 'stratad_table_rows{table="t"}', values: 0+1000x150}
      - {series: 'stratad_table_rejected_messages{table="t"}', values: 0+1x150}
      - {series: 'stratad_sample_state{table="t",sample="s",state="building"}', values: 1+0x10 0+0x139}
      - {series: 'stratad_rollup_state{table="t",rollup="r",state="over_limit"}', values: 0+0x150}
      - {series: 'stratad_sample_rows{table="t",sample="s"}', values: 1010+0x150}
      - {series: 'stratad_sample_budget_rows{table="t",sample="s"}', values: 1000+0x150}
      - {series: 'stratad_sample_builds_total{table="t",sample="s"}', values: 0+0.1x150}
      - {series: 'stratad_audit_coverage_ratio{table="t",sample="s"}', values: 0.88+0x150}
      - {series: 'stratad_audit_confidence_ratio{table="t",sample="s"}', values: 0.95+0x150}
      - {series: 'stratad_audit_estimates{table="t",sample="s"}', values: 100+0x150}
      - {series: 'stratad_contract_misses_total{outcome="rerun"}', values: 0+1x150}
      - {series: 'stratad_query_duration_seconds_count{route="sample"}', values: 0+10x150}
      - {series: 'stratad_query_duration_seconds_bucket{route="sample",le="1"}', values: 0+10x150}
      - {series: 'stratad_query_duration_seconds_bucket{route="sample",le="5"}', values: 0+10x150}
      - {series: 'stratad_query_duration_seconds_bucket{route="sample",le="+Inf"}', values: 0+10x150}
      - {series: 'stratad_query_failures_total{code="syntax_error"}', values: 0+1x150}
      - {series: 'stratad_query_failures_total{code="internal"}', values: 0+0x150}
      - {series: 'stratad_job_failed{name="audit"}', values: 0+0x150}
      - {series: 'stratad_reload_failed', values: 0+0x150}
      - {series: 'process_resident_memory_bytes', values: 2500+0x150}
      - {series: 'stratad_engine_memory_limit_bytes', values: 2000+0x150}
      - {series: 'stratad_disk_free_bytes', values: 90000-1x150}
      - {series: 'stratad_disk_min_free_bytes', values: 1000+0x150}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 150m
        exp_samples: []

  - name: one with every trouble raises every alert
    interval: 1m
    input_series:
      - {series: 'up{job="stratad"}', values: 0+0x150}
      - {series: 'stratad_table_state{table="t",state="stopped"}', values: 1+0x150}
      - {series: 'stratad_table_state{table="t",state="paused"}', values: 1+0x150}
      - {series: 'stratad_table_lag_seconds{table="t"}', values: 0+60x150}
      - {series: 'stratad_table_rows{table="t"}', values: 0+1000x150}
      - {series: 'stratad_table_rejected_messages{table="t"}', values: 0+20x150}
      - {series: 'stratad_sample_state{table="t",sample="s",state="building"}', values: 1+0x150}
      - {series: 'stratad_rollup_state{table="t",rollup="r",state="over_limit"}', values: 1+0x150}
      - {series: 'stratad_sample_rows{table="t",sample="s"}', values: 1300+0x150}
      - {series: 'stratad_sample_budget_rows{table="t",sample="s"}', values: 1000+0x150}
      - {series: 'stratad_sample_builds_total{table="t",sample="s"}', values: 0+1x150}
      - {series: 'stratad_audit_coverage_ratio{table="t",sample="s"}', values: 0.8+0x150}
      - {series: 'stratad_audit_confidence_ratio{table="t",sample="s"}', values: 0.95+0x150}
      - {series: 'stratad_audit_estimates{table="t",sample="s"}', values: 100+0x150}
      - {series: 'stratad_contract_misses_total{outcome="rerun"}', values: 0+5x150}
      - {series: 'stratad_query_duration_seconds_count{route="sample"}', values: 0+10x150}
      - {series: 'stratad_query_duration_seconds_bucket{route="sample",le="1"}', values: 0+5x150}
      - {series: 'stratad_query_duration_seconds_bucket{route="sample",le="5"}', values: 0+10x150}
      - {series: 'stratad_query_duration_seconds_bucket{route="sample",le="+Inf"}', values: 0+10x150}
      - {series: 'stratad_query_failures_total{code="syntax_error"}', values: 0+1x150}
      - {series: 'stratad_query_failures_total{code="internal"}', values: 0+1x150}
      - {series: 'stratad_job_failed{name="audit"}', values: 1+0x150}
      - {series: 'stratad_reload_failed', values: 1+0x150}
      - {series: 'process_resident_memory_bytes', values: 3900+0x150}
      - {series: 'stratad_engine_memory_limit_bytes', values: 2000+0x150}
      - {series: 'stratad_disk_free_bytes', values: 90000-100x150}
      - {series: 'stratad_disk_min_free_bytes', values: 1000+0x150}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 150m
        exp_samples:
          - {labels: '{alertname="StratadDown"}', value: 1}
          - {labels: '{alertname="StratadTableStopped"}', value: 1}
          - {labels: '{alertname="StratadTablePaused"}', value: 1}
          - {labels: '{alertname="StratadIngestBehind"}', value: 1}
          - {labels: '{alertname="StratadRejectingMessages"}', value: 1}
          - {labels: '{alertname="StratadSampleUnavailable"}', value: 1}
          - {labels: '{alertname="StratadRollupUnavailable"}', value: 1}
          - {labels: '{alertname="StratadSampleOverBudget"}', value: 1}
          - {labels: '{alertname="StratadRefillingOften"}', value: 1}
          - {labels: '{alertname="StratadAuditCoverageLow"}', value: 1}
          - {labels: '{alertname="StratadContractMisses"}', value: 1}
          - {labels: '{alertname="StratadQueriesSlow"}', value: 1}
          - {labels: '{alertname="StratadQueriesFailing"}', value: 1}
          - {labels: '{alertname="StratadJobFailed"}', value: 1}
          - {labels: '{alertname="StratadMemoryHigh"}', value: 1}
          - {labels: '{alertname="StratadDiskFilling"}', value: 1}
          - {labels: '{alertname="StratadReloadFailed"}', value: 1}
