---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast-operator
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - workload.kcp.io
  resources:
  - apiexports
  - assignments
  - placements
  - synctargets
  - workspaces
  verbs:
  - create
  - get
  - list
  - patch
  - update
  - watch
