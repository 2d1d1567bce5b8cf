{{/* The hub fills these Secrets in. They are made here so that its role can name them. */}}
{{- if eq .Values.mode "control-plane" }}
apiVersion: v1
kind: Secret
metadata: {{- include "holdfast.metadata" (list . "holdfast-kubeconfig" "hub") | nindent 2 }}
{{- if .Values.controlPlane.etcd }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "holdfast.metadata" (list . "holdfast-credentials" "hub") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "holdfast.metadata" (list . "holdfast-hub" "hub") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "holdfast.metadata" (list . "holdfast-hub" "hub") | nindent 2 }}
rules:
- {apiGroups: [''], resources: [secrets], resourceNames: [holdfast-kubeconfig, holdfast-credentials], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "holdfast.metadata" (list . "holdfast-hub" "hub") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: holdfast-hub}
subjects:
- {kind: ServiceAccount, name: holdfast-hub, namespace: {{ .Release.Namespace }}}
---
# Whoever scrapes the metrics has a token of this cluster, not of the hub.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast-hub-{{ .Release.Namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: system:auth-delegator}
subjects:
- {kind: ServiceAccount, name: holdfast-hub, namespace: {{ .Release.Namespace }}}
{{- end }}
