# The originals of workspace root:kiosk, whose target is reached through an agent.
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: kiosk}
data: {edition: first}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: kiosk}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: "example.com/web:1"}]
---
# It is deleted while the target is paused, which leaves a tombstone.
apiVersion: v1
kind: ConfigMap
metadata:
  name: receipts
  namespace: kiosk
  annotations: {workload.kcp.io/stateful: "true"}
data: {edition: first}
