{{- if and .Values.podDisruptionBudget.enabled (gt (include "holdfast.replicas" . | int) 1) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "holdfast.metadata" (list . (include "holdfast.workload" .) "budget") | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "holdfast.selector" . | nindent 6 }}
{{- end }}
