# On the targets that have the label region, the page of shop.yaml says where it is served from.
apiVersion: workload.kcp.io/v1alpha1
kind: Override
metadata:
  name: regional
  namespace: shop
spec:
  locationSelectors:
  - matchExpressions:
    - key: region
      operator: Exists
  rules:
  - match:
      kind: ConfigMap
      name: web
    merge:
      data:
        index.html: |
          <h1>Served from $(target.name), in $(target.labels.region)</h1>
