{{/* Fails `helm uninstall` before it has removed anything, if workloads would then run both on the hub and on targets. */}}
{{- if eq .Values.mode "cluster" }}
{{- $pod := include "holdfast.commandPod" (list . "uninstall, --check" "holdfast-operator") | fromYaml }}
{{- $_ := set $pod.spec "restartPolicy" "Never" }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "holdfast.metadata" (list . "holdfast-uninstall-check" "uninstall") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    # The log names the way out.
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  # `helm uninstall --no-hooks` would leave a failed Job behind for ever.
  ttlSecondsAfterFinished: 3600
  template: {{- toYaml $pod | nindent 4 }}
{{- end }}
