apiVersion: scheduling.kcp.io/v1alpha1
kind: Location
metadata:
  name: west
  labels: {coast: pacific}
spec:
  resource: {group: workload.kcp.io, version: v1alpha1, resource: synctargets}
  instanceSelector:
    matchLabels: {region: west}
---
apiVersion: scheduling.kcp.io/v1alpha1
kind: Placement
metadata:
  name: shop
  annotations: {kcp.io/cluster: 2x8kq0f3m1zb7c4d}
spec:
  locationResource: {group: workload.kcp.io, version: v1alpha1, resource: synctargets}
  locationSelectors:
  - matchLabels: {coast: pacific}
  namespaceSelector: {}
status:
  phase: Bound
