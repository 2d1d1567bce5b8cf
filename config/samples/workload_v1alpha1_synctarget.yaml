# Give it its cluster with:
#   kubectl create secret generic north-kubeconfig --from-file=kubeconfig=FILE
apiVersion: workload.kcp.io/v1alpha1
kind: SyncTarget
metadata:
  name: north
  namespace: default
  labels:
    region: north
spec:
  connection:
    type: Kubeconfig
    kubeconfigSecretRef:
      name: north-kubeconfig
  heartbeat:
    timeout: 40s
    gracePeriod: 10m
