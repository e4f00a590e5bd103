# Prometheus alert rules for stratad. They expect a scrape job named stratad.
groups:
  - name: stratad
    rules:
      - alert: StratadDown
        expr: up{job="stratad"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "stratad on {{ $labels.instance }} does not answer"
          description: "See `journalctl -u stratad`."

      - alert: StratadTableStopped
        expr: stratad_table_state{state="stopped"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Ingest of {{ $labels.table }} has stopped, and will not restart by itself"
          description: "`stratad status` gives the cause and the remedy."

      - alert: StratadTablePaused
        expr: stratad_table_state{state="paused"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Ingest of {{ $labels.table }} has been paused for 15 minutes"
          description: "`stratad status` gives the cause. Messages are lost if Kafka's retention overtakes it."

      - alert: StratadIngestBehind
        expr: stratad_table_lag_seconds > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Answers on {{ $labels.table }} are {{ $value | humanizeDuration }} behind Kafka"
          description: "stratad.partitions has the lag of each partition."

      - alert: StratadRejectingMessages
        expr: delta(stratad_table_rejected_messages[15m]) > 0.01 * clamp_min(delta(stratad_table_rows[15m]), 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of the messages for {{ $labels.table }} are rejected"
          description: "stratad.rejects has each one's reason. Mend the columns, then run `stratad rejects replay`."

      - alert: StratadSampleUnavailable
        expr: stratad_sample_state{state=~"building|over_limit"} == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The sample {{ $labels.sample }} is {{ $labels.state }}"
          description: "Its queries take slower routes. `stratad status` gives the reason."

      - alert: StratadRollupUnavailable
        expr: stratad_rollup_state{state=~"building|over_limit"} == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The rollup {{ $labels.rollup }} is {{ $labels.state }}"
          description: "Its queries take slower routes. `stratad status` gives the reason."

      - alert: StratadSampleOverBudget
        expr: stratad_sample_rows > 1.2 * stratad_sample_budget_rows
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The sample {{ $labels.sample }} is over its budget"
          description: "See its warnings in `stratad status`."

      - alert: StratadRefillingOften
        expr: increase(stratad_sample_builds_total[1h]) > 20
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The sample {{ $labels.sample }} is refilled over 20 times an hour"
          description: "Each refill scans the base table. The log gives the reasons."

      # The rule of the warning in `stratad status`: 5 points beyond three standard errors.
      - alert: StratadAuditCoverageLow
        expr: |
          stratad_audit_coverage_ratio < stratad_audit_confidence_ratio - 0.05
            - 3 * sqrt(stratad_audit_confidence_ratio * (1 - stratad_audit_confidence_ratio) / stratad_audit_estimates)
          and stratad_audit_estimates >= 30
        labels: {severity: warning}
        annotations:
          summary: "Only {{ $value | humanizePercentage }} of the audited intervals of {{ $labels.sample }} held the truth"
          description: "Add the skewed columns that queries aggregate to its measures, or raise its fraction."

      - alert: StratadContractMisses
        expr: |
          sum without (outcome) (rate(stratad_contract_misses_total{outcome!="returned"}[30m]))
            > 0.25 * sum without (route) (rate(stratad_query_duration_seconds_count[30m]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Over a quarter of the queries miss their contract, and are rerun or refused"
          description: "`stratad advise` proposes samples and rollups that would answer them."

      - alert: StratadQueriesSlow
        expr: histogram_quantile(0.95, sum without (route) (rate(stratad_query_duration_seconds_bucket{route=~"totals|rollup|sample"}[10m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the answers that need no base table take more than a second"
          description: "stratad.queries has each one's time."

      - alert: StratadQueriesFailing
        expr: increase(stratad_query_failures_total{code=~"internal|out_of_memory"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Queries fail with {{ $labels.code }}"
          description: "stratad.queries has each one's error."

      - alert: StratadJobFailed
        expr: stratad_job_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "The last run of the job {{ $labels.name }} failed"
          description: "`stratad status` gives the error."

      - alert: StratadReloadFailed
        expr: stratad_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "stratad on {{ $labels.instance }} refused its new configuration, and runs on the old one"
          description: "`stratad status` gives the mistake. Mend it before the next restart."

      # The unit's MemoryMax is twice engine.memory_limit.
      - alert: StratadMemoryHigh
        expr: process_resident_memory_bytes > 1.8 * stratad_engine_memory_limit_bytes
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "stratad holds {{ $value | humanize }}B, near the limit of its unit"
          description: "Shrink samples or rollups, or raise MemoryMax."

      - alert: StratadDiskFilling
        expr: predict_linear(stratad_disk_free_bytes[6h], 24 * 3600) < stratad_disk_min_free_bytes
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "At this rate, ingest on {{ $labels.instance }} pauses for want of disk within a day"
          description: "Free some space, or give the tables a retention."
