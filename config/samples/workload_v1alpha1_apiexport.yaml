apiVersion: workload.kcp.io/v1alpha1
kind: APIExport
metadata:
  name: batch
  namespace: default
spec:
  resources:
  - group: batch
    resource: jobs
  - group: batch
    resource: cronjobs
