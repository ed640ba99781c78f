groups:
  - name: anyview
    rules:
      - alert: AnyviewDown
        expr: absent(anyview_ready == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: No replica is serving.}

      - alert: AnyviewReplicaNotReady
        expr: anyview_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: The replica has no loaded model.}

      - alert: AnyviewUnloadableModel
        expr: anyview_unloadable_models > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A model file could not be loaded. 'anyview models' lists it.}

      - alert: AnyviewModelVersionsDiffer
        expr: count by (model) (count by (model, version) (anyview_model_info)) > 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Replicas serve different versions of the model.}

      - alert: AnyviewBadCredentials
        expr: anyview_bad_credentials == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: The token file or a TLS file is unreadable or invalid. See the log.}

      - alert: AnyviewRefusing
        expr: >-
          sum by (reason) (rate(anyview_errors_total{reason=~
          "TOO_MANY_SESSIONS|TOO_MANY_STREAMS|OUT_OF_MEMORY|TOO_LARGE|UNAUTHENTICATED"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Requests have been rejected for 10 minutes.}

      - alert: AnyviewMemoryNearLimit
        expr: anyview_memory_bytes / anyview_memory_limit_bytes > 0.7
        for: 5m
        labels: {severity: warning}
        annotations: {summary: New sessions will be rejected at 80%.}

      - alert: AnyviewSlow
        expr: >-
          histogram_quantile(0.99,
          sum by (le) (rate(anyview_request_duration_seconds_bucket{method="Recognize"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 1% of chunks take longer than 100 ms.}

      - alert: AnyviewManyUnknown
        expr: >-
          sum by (model) (increase(anyview_unknown_verdicts_total[30m]))
          > sum by (model) (increase(anyview_verdicts_total[30m])) / 2 + 20
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Over a third of objects are unknown. A sensor may have moved.}

      - alert: AnyviewSilentGateway
        expr: >-
          max by (client) (anyview_client_info)
          unless sum by (client) (increase(anyview_client_requests_total[10m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: The gateway with this token has sent nothing for 15 minutes.}

      - alert: AnyviewSkippingSweeps
        expr: sum(rate(anyview_errors_total{reason="OVERLOADED"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Track streams are behind their sensors. Add replicas.}

      # The second condition finds one sensor among many that share a token.
      - alert: AnyviewSensorBlind
        expr: >-
          sum by (client, method) (rate(anyview_blind_sweeps_total[5m]))
          > sum by (client, method) (rate(anyview_sweeps_total[5m])) / 2
          or sum by (client, method) (rate(anyview_blind_sweeps_total[5m])) > 2
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A sensor has almost no returns. It may be covered or faulty.}

      # FindObjects keeps no state, so its mean tilt is compared with that of the previous hour.
      - alert: AnyviewSensorOutOfLevel
        expr: >-
          sum by (client, method) (rate(anyview_out_of_level_sweeps_total[5m])) > 0
          or abs(
          sum by (client, method) (rate(anyview_ground_tilt_degrees_sum{method="FindObjects"}[10m]))
          / sum by (client, method) (rate(anyview_ground_tilt_degrees_count[10m]))
          - sum by (client, method) (rate(anyview_ground_tilt_degrees_sum[1h] offset 10m))
          / sum by (client, method) (rate(anyview_ground_tilt_degrees_count[1h] offset 10m))) > 2
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A sensor has tilted by over 2 degrees. Check its mount and its site.}

      # A site that was also empty at this time yesterday is exempt.
      - alert: AnyviewNoClassifiedObjects
        expr: >-
          sum by (client, method) (increase(anyview_sweep_objects_total[30m])) == 0
          and sum by (client, method) (increase(anyview_sweeps_total[5m])) > 0
          and sum by (client, method) (increase(anyview_sweep_objects_total[1d])) > 0
          unless sum by (client, method) (increase(anyview_sweep_objects_total[30m] offset 1d)) == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Sweeps have had no classified object for 35 minutes.}

      - alert: AnyviewFewerObjectsAfterModelSwap
        expr: >-
          sum by (model, method) (rate(anyview_sweep_objects_total[5m]))
          / sum by (model, method) (rate(anyview_sweeps_total[5m]))
          < sum by (model, method) (rate(anyview_sweep_objects_total[30m] offset 30m))
          / sum by (model, method) (rate(anyview_sweeps_total[30m] offset 30m)) / 4
          and on (model)
          count by (model) (count by (model, version) (count_over_time(anyview_model_info[30m]))) > 1
        for: 3m
        labels: {severity: critical}
        annotations: {summary: The model's new version finds under a quarter as many objects.}
