{{/* The operator makes the root workspace through its own webhooks, and so only after its pods are ready. */}}
{{- if and (eq .Values.mode "cluster") (include "holdfast.replicas" . | int) }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "holdfast.metadata" (list . "holdfast-wait" "wait") | nindent 2 }}
  annotations:
    helm.sh/hook: post-install
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template: {{- include "holdfast.commandPod" (list . "wait" "holdfast-operator") | nindent 4 }}
{{- end }}
