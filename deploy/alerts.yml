# Prometheus alert rules. docs/monitoring.md says what to do about each.
groups:
  - name: onceward
    rules:
      - alert: OncewardDatabaseDown
        expr: onceward_database_up == 0 or absent(onceward_database_up)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: The exporter is down or cannot read the database.

      # Commands sent by Celery are no backlog until a worker has recorded them.
      - alert: OncewardNoWorkers
        expr: onceward_workers{state="serving"} == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: No worker is serving.

      - alert: OncewardAgentUnserved
        expr: onceward_backlog_runs > 0 and onceward_agent_workers == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Runs of {{ $labels.agent }} are ready, and no worker serves it."

      - alert: OncewardBacklogOld
        expr: onceward_backlog_age_seconds > 60 and onceward_agent_workers > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "A run of {{ $labels.agent }} has waited {{ $value | humanizeDuration }} for a slot."

      - alert: OncewardWorkerUnhealthy
        # A frozen worker reports nothing.
        expr: >
          onceward_worker_consuming == 0 or onceward_worker_renewing == 0
          or up{job="onceward-workers"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "Worker {{ $labels.instance }} has stopped consuming, renewing or answering."

      - alert: OncewardRunHeld
        expr: onceward_hold_age_seconds > 600
        labels: {severity: page}
        annotations:
          summary: "A run of {{ $labels.agent }} has been held for {{ $value | humanizeDuration }}."

      - alert: OncewardApprovalOld
        expr: onceward_wait_age_seconds{kind=~"approval|question"} > 86400
        labels: {severity: ticket}
        annotations:
          summary: "A run has waited {{ $value | humanizeDuration }} for a person."

      - alert: OncewardToolsLacking
        expr: onceward_lacking_runs > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Runs of {{ $labels.agent }} need tools that its workers lack."

      - alert: OncewardChoreOld
        expr: onceward_chore_age_seconds > 300
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "A {{ $labels.kind }} has been owed for {{ $value | humanizeDuration }}."

      - alert: OncewardCommandsRefused
        expr: onceward_recent_refusals > 0
        labels: {severity: ticket}
        annotations:
          summary: "Commands sent through the broker were refused with {{ $labels.code }}."

      - alert: OncewardCodeStuck
        expr: sum by (code) (onceward_worker_stuck_calls) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "The {{ $labels.code }} is stuck, past its deadline."

      - alert: OncewardTakeovers
        expr: sum by (agent) (increase(onceward_takeovers_total[15m])) > 0
        for: 20m
        labels: {severity: ticket}
        annotations:
          summary: "Runs of {{ $labels.agent }} keep losing their workers."

      - alert: OncewardRunsFailing
        expr: >
          sum by (agent) (rate(onceward_runs_ended_total{status="failed"}[10m]))
          / sum by (agent) (rate(onceward_runs_ended_total[10m])) > 0.1
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the runs of {{ $labels.agent }} fail."

      - alert: OncewardStopsSlow
        expr: >
          histogram_quantile(0.9,
          sum by (agent, le) (rate(onceward_stop_latency_seconds_bucket[15m]))) > 30
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "A Stop of {{ $labels.agent }} takes {{ $value | humanizeDuration }}."
