---
# A busy machine can make a simulated node miss its Lease. A kubelet would then report it Ready again.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: node-recover
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
    - {key: .status.phase, operator: In, values: [Running]}
    - {key: '.status.conditions.[] | select(.type == "Ready") | .status', operator: NotIn, values: ["True"]}
  next:
    statusTemplate: |
      conditions:
      - {type: Ready, status: "True", reason: Simulated, lastTransitionTime: {{ Now | Quote }} }
