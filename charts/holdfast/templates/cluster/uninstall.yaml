{{/* Runs `holdfast uninstall` once the operator has gone. Its rights exist only for that time. */}}
{{- define "holdfast.hook" -}}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-weight: {{ quote . }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{- if eq .Values.mode "cluster" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "holdfast.metadata" (list . "holdfast-uninstall" "uninstall") | nindent 2 }}
  {{- include "holdfast.hook" 0 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast-uninstall
  {{- include "holdfast.hook" 0 | nindent 2 }}
rules:
# An object of any kind can have the finalizer, or be a mirror.
- {apiGroups: ['*'], resources: ['*'], verbs: [get, list, patch, delete]}
# For the dry run that asks whether the webhooks still answer.
- {apiGroups: [workload.kcp.io], resources: [workspaces], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast-uninstall
  {{- include "holdfast.hook" 1 | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: holdfast-uninstall}
subjects:
- {kind: ServiceAccount, name: holdfast-uninstall, namespace: {{ .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "holdfast.metadata" (list . "holdfast-uninstall" "uninstall") | nindent 2 }}
  {{- include "holdfast.hook" 2 | nindent 2 }}
spec:
  # The command refuses, and is run again, for as long as a replica is still stopping.
  template: {{- include "holdfast.commandPod" (list . "uninstall" "holdfast-uninstall") | nindent 4 }}
{{- end }}
