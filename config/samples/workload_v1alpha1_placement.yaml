# Sends the namespace of shop.yaml to one of the root workspace's targets.
apiVersion: workload.kcp.io/v1alpha1
kind: Placement
metadata:
  name: shop
  namespace: default
spec:
  namespaceSelector:
    matchLabels:
      app: shop
  scheduling:
    type: Count
    count: 1
