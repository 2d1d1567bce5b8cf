apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: holdfast-operator
subjects:
- kind: ServiceAccount
  name: holdfast-operator
  namespace: holdfast-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: holdfast-operator
  namespace: holdfast-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: holdfast-operator
subjects:
- kind: ServiceAccount
  name: holdfast-operator
  namespace: holdfast-system
