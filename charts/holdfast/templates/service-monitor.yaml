{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- merge (include "holdfast.metadata" (list $ "holdfast" "metrics") | fromYaml) (dict "labels" (.labels | default dict)) | toYaml | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: metrics
  endpoints:
  - port: metrics
    scheme: https
    interval: {{ .interval }}
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      {{- if $.Values.certManager.enabled }}
      serverName: holdfast-metrics.{{ $.Release.Namespace }}.svc
      ca:
        secret: {name: holdfast-certificate, key: ca.crt}
      {{- else }}
      insecureSkipVerify: true
      {{- end }}
{{- end }}
{{- end }}
