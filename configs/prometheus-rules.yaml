# Alert rules for Prometheus. List this file under rule_files, and scrape every server.
groups:
  - name: sluice
    rules:
      - alert: SluiceStoreDown
        expr: sluice_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The store of {{ $labels.instance }} does not answer, or takes no writes.

      - alert: SluiceDiskFull
        expr: sluice_disk_full == 1
        labels: { severity: critical }
        annotations:
          summary: The disk of the {{ $labels.folder }} folder of {{ $labels.instance }} is full.

      - alert: SluiceAlertsUndelivered
        expr: max(sluice_deliveries_pending) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Alerts are not reaching their webhooks.

      - alert: SluiceJobFailed
        expr: max by (workspace, job_id, job_name) (sluice_job_state{state="failed"})
        labels: { severity: critical }
        annotations:
          summary: The job {{ $labels.job_name }} has failed.

      - alert: SluiceJobNotRunning
        expr: max by (workspace, job_id, job_name) (sluice_job_state{state=~"pending|restarting|unreachable"})
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The job {{ $labels.job_name }} should be running, and is not.

      - alert: SluiceJobWaiting
        expr: sluice_job_waiting_seconds > 120
        labels: { severity: warning }
        annotations:
          summary: The job {{ $labels.job_name }} has waited out an outage for {{ $value | humanizeDuration }}.

      - alert: SluiceJobRestarting
        expr: increase(sluice_job_restarts_total[10m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: The job {{ $labels.job_name }} restarts again and again.

      - alert: SluiceJobCheckpointsFailing
        expr: increase(sluice_job_failed_checkpoints_total[10m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: The checkpoints of the job {{ $labels.job_name }} are failing.

      # Raise the limit if a job's checkpoint interval is near it.
      - alert: SluiceJobCheckpointStale
        expr: sluice_job_checkpoint_age_seconds > 1800
        labels: { severity: warning }
        annotations:
          summary: The job {{ $labels.job_name }} has completed no checkpoint for {{ $value | humanizeDuration }}.

      - alert: SluiceJobLagging
        expr: sluice_job_lag_records > 100000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The job {{ $labels.job_name }} is {{ $value | humanize }} records behind its input.

      - alert: SluiceJobWatermarkBehind
        expr: sluice_job_watermark_delay_seconds > 900
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The watermark of the job {{ $labels.job_name }} is {{ $value | humanizeDuration }} behind the clock.
