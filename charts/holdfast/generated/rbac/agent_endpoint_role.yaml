# Whoever enrols a cluster needs the address and CA for its agent. Neither is a secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: holdfast-agent-endpoint-reader
  namespace: holdfast-system
rules:
- apiGroups:
  - ""
  resourceNames:
  - holdfast-agent-endpoint
  resources:
  - configmaps
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: holdfast-agent-endpoint-reader
  namespace: holdfast-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: holdfast-agent-endpoint-reader
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated
