{{- if .Values.networkPolicy.enabled }}
{{- $mesh := .Values.networkPolicy.mesh | default dict }}
{{- if not (ternary .Values.insecure $mesh.enabled (eq (toString $mesh.enabled) "auto")) }}
{{- $mesh = dict }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "anyview.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "anyview.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: health}]
    {{- with .Values.networkPolicy.gateways }}
    - from: {{ toJson . }}
      ports:
        - port: grpc
        {{- range $mesh.tunnelPorts }}
        - port: {{ . }}
        {{- end }}
    {{- end }}
    {{- with .Values.networkPolicy.scrapers }}
    - from: {{ toJson . }}
      ports:
        - port: metrics
        {{- range $mesh.metricsPorts }}
        - port: {{ . }}
        {{- end }}
    {{- end }}
  {{- with $mesh.controlPlane }}
  egress:
    - to: {{ toJson . }}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  {{- end }}
{{- end }}
