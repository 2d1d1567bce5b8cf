apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: holdfast
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: metrics
  endpoints:
  - port: metrics
    scheme: https
    interval: 30s
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    # The certificate signs itself, unless the operator has --metrics-cert-dir.
    tlsConfig:
      insecureSkipVerify: true
