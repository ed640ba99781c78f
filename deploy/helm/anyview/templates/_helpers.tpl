{{- define "anyview.name" -}}
{{- ternary .Release.Name (printf "%s-anyview" .Release.Name) (contains "anyview" .Release.Name) | trunc 54 | trimSuffix "-" -}}
{{- end }}

{{- define "anyview.selector" -}}
app.kubernetes.io/name: anyview
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "anyview.labels" -}}
{{ include "anyview.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "anyview.metadata" -}}
name: {{ include "anyview.name" . }}
labels: {{- include "anyview.labels" . | nindent 2 }}
{{- end }}

{{- define "anyview.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}
