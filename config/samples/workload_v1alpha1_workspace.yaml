apiVersion: workload.kcp.io/v1alpha1
kind: Workspace
metadata:
  name: team-a
spec:
  path: root:team-a
  namespace: team-a
