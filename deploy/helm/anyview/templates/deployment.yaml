{{- $values := .Values }}
{{- if not (or $values.insecure (and $values.tls.secret (or $values.tls.mutual $values.tokens.secret))) }}
{{- fail "set tls.secret, and tls.mutual or tokens.secret; or insecure=true, if the network is trusted" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "anyview.metadata" . | nindent 2 }}
spec:
  {{- if not $values.autoscaler.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "anyview.selector" . | nindent 6 }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  template:
    metadata:
      labels: {{- include "anyview.labels" . | nindent 8 }}
      annotations: {{ toJson $values.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ addf $values.unreadySeconds $values.drainSeconds 5 | ceil | int }}
      imagePullSecrets: {{ toJson $values.image.pullSecrets }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      affinity: {{ toJson $values.affinity }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "anyview.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      {{- with $values.models.image }}
      initContainers:
        - name: models
          image: {{ . | quote }}
          command: [sh, -c, cp /models/*.anyview /shared/]
          securityContext: {{- include "anyview.containerSecurityContext" . | nindent 12 }}
          resources: {{ toJson $values.resources }}
          volumeMounts:
            - {name: models, mountPath: /shared}
      {{- end }}
      containers:
        - name: anyview
          image: {{ printf "%s:%v" $values.image.repository ($values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $values.image.pullPolicy }}
          args:
            {{- if or $values.models.image $values.models.volume $values.models.claim }}
            - --models=/models
            {{- end }}
            {{- if $values.models.builtIn }}
            - --built-in-model
            {{- end }}
            - --listen={{ $values.bindAddress }}:{{ $values.ports.grpc }}
            - --health-listen={{ $values.bindAddress }}:{{ $values.ports.health }}
            - --metrics-listen={{ $values.bindAddress }}:{{ $values.ports.metrics }}
            - --log-format=json
            - --threads={{ $values.threads }}
            - --max-memory-mib={{ int $values.maxMemoryMib }}
            - --unready-seconds={{ $values.unreadySeconds }}
            - --drain-seconds={{ $values.drainSeconds }}
            {{- if $values.tls.secret }}
            - --tls-cert=/etc/anyview/tls/tls.crt
            - --tls-key=/etc/anyview/tls/tls.key
            {{- if $values.tls.mutual }}
            - --tls-client-ca=/etc/anyview/tls/ca.crt
            {{- end }}
            {{- end }}
            {{- if $values.tokens.secret }}
            - --tokens=/etc/anyview/tokens/tokens
            {{- end }}
            {{- if $values.insecure }}
            - --insecure
            {{- end }}
            {{- if $values.capture.enabled }}
            - --capture=/capture
            - --capture-max-objects={{ int $values.capture.maxObjects }}
            - --capture-max-mib={{ int $values.capture.maxMib }}
            {{- end }}
            {{- range $values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          ports:
            {{- range $name, $port := $values.ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          startupProbe:
            grpc: {port: {{ $values.ports.health }}, service: liveness}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            grpc: {port: {{ $values.ports.health }}, service: liveness}
            timeoutSeconds: 5
          readinessProbe:
            grpc: {port: {{ $values.ports.health }}}
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext: {{- include "anyview.containerSecurityContext" . | nindent 12 }}
          resources: {{ toJson $values.resources }}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            {{- if $values.capture.enabled }}
            - {name: capture, mountPath: /capture}
            {{- end }}
            {{- range $name := list "tls" "tokens" }}
            {{- if (get $values $name).secret }}
            - {name: {{ $name }}, mountPath: /etc/anyview/{{ $name }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        - name: models
          {{- if or $values.models.image (not (or $values.models.volume $values.models.claim)) }}
          emptyDir: {}
          {{- else if $values.models.volume }}
          {{- toYaml $values.models.volume | nindent 10 }}
          {{- else }}
          persistentVolumeClaim: {claimName: {{ $values.models.claim | quote }}, readOnly: true}
          {{- end }}
        {{- if $values.capture.enabled }}
        - name: capture
          {{- with $values.capture.claim }}
          persistentVolumeClaim: {claimName: {{ . | quote }}}
          {{- else }}
          # No sizeLimit: the server bounds its files, and the kubelet would evict the pod.
          emptyDir: {}
          {{- end }}
        {{- end }}
        {{- range $name := list "tls" "tokens" }}
        {{- with (get $values $name).secret }}
        - name: {{ $name }}
          secret: {secretName: {{ . | quote }}, defaultMode: 0440}
        {{- end }}
        {{- end }}
