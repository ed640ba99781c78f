apiVersion: v1
kind: Service
metadata: {{- include "anyview.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "anyview.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: {{ .Values.ports.grpc }}, targetPort: grpc}
---
# A separate Service, so that a load balancer for gateways doesn't expose the metrics.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "anyview.name" . }}-metrics
  labels: {{- include "anyview.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "anyview.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.ports.metrics }}, targetPort: metrics}
