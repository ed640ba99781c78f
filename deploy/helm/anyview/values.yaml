image:
  repository: anyview
  tag: ""  # Empty selects the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

# The source of the NAME.anyview files. The first one that is set is used. With none, the built-in
# model, road, is served.
models:
  # An image with the files in /models, and with sh and cp. A new tag rolls the pods.
  image: ""
  # Any volume source, such as {nfs: {server: ..., path: ...}}. Its files are reloaded as they change.
  volume: {}
  # The name of a PersistentVolumeClaim. Every replica mounts it,
  # so it must be ReadOnlyMany or ReadWriteMany.
  claim: ""
  # Serve the built-in model in addition to the files.
  builtIn: false

# Keeps a sample of unknown and doubtful objects in /capture: see docs/capture.md.
capture:
  enabled: false
  # The name of a ReadWriteMany PersistentVolumeClaim, which the replicas share. Without it, each pod
  # has its own sample, which is deleted with the pod.
  claim: ""
  maxObjects: 5000
  maxMib: 256

tls:
  # A secret with tls.crt and tls.key, as cert-manager writes them. Empty disables TLS.
  secret: anyview-tls
  # Require client certificates that the secret's ca.crt has signed.
  mutual: true
tokens:
  # A secret whose key "tokens" has a name and a token on each line.
  secret: ""
# Allows serving without TLS and authentication, as inside a service mesh.
insecure: false

bindAddress: 0.0.0.0  # "[::]" on an IPv6 cluster.
ports: {grpc: 50051, health: 50052, metrics: 9464}
service:
  type: ClusterIP
  annotations: {}

threads: 2
maxMemoryMib: 1536  # Keep it a quarter below the container's limit, and further with large models.
unreadySeconds: 5
drainSeconds: 20
extraArgs: []  # Such as --idle-seconds=60.
resources:
  requests: {cpu: "1", memory: 2Gi}
  limits: {memory: 2Gi}

replicas: 2  # Without the autoscaler.
autoscaler: {enabled: true, minReplicas: 2, maxReplicas: 10, cpuPercent: 60}
disruptionBudget: {enabled: true, maxUnavailable: 1}

# The server opens no connections. Each list holds NetworkPolicy peers, and an empty one allows no traffic.
networkPolicy:
  enabled: true
  gateways:
    - podSelector: {}
  scrapers:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # The additional traffic of a service mesh's proxy. The defaults cover Istio and Linkerd.
  mesh:
    enabled: auto  # true, false, or auto, which follows `insecure`.
    # The proxy may connect to these peers, and to DNS.
    controlPlane:
      - namespaceSelector:
          matchExpressions:
            - {key: kubernetes.io/metadata.name, operator: In, values: [istio-system, linkerd]}
    # Open to `gateways`. A tunnel reaches every port of the pod, the metrics port included.
    tunnelPorts: [15008, 4143]
    # The proxy's own metrics, open to `scrapers`.
    metricsPorts: [15020, 15090, 4191]

# Needs the Prometheus Operator.
serviceMonitor: {enabled: false, interval: 30s, labels: {}}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
