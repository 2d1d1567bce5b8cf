{{- define "holdfast.operator" -}}
args:
- operator
- --hub-kind=cluster
- --webhook-bind-address=:9443
- --webhook-service=holdfast-webhook
- --kubelet-bind-address=:9444
- --kubelet-advertise-address=$(POD_IP)
{{- if .Values.certManager.enabled }}
- --webhook-certificate-secret=holdfast-certificate
{{- end }}
{{- with .Values.agents.url }}
- {{ print "--agent-url=" . | quote }}
- --agent-bind-address=:8443
{{- end }}
ports:
- {name: webhook, containerPort: 9443}
- {name: kubelet, containerPort: 9444}
requests: {cpu: 100m, memory: 128Mi}
{{- end }}

{{- if eq .Values.mode "cluster" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "holdfast.metadata" (list . "holdfast-operator" "operator") | nindent 2 }}
spec:
  replicas: {{ include "holdfast.replicas" . }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "holdfast.selector" . | nindent 6 }}
  template: {{- include "holdfast.podTemplate" (dict "root" . "own" (include "holdfast.operator" . | fromYaml)) | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "holdfast.metadata" (list . "holdfast-webhook" "webhook") | nindent 2 }}
spec:
  selector: {{- include "holdfast.selector" . | nindent 4 }}
  ports:
  - {name: webhook, port: 443, targetPort: webhook}
{{- end }}
