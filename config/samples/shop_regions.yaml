# What differs between the regions of shop.yaml. Apply that first.
apiVersion: workload.kcp.io/v1alpha1
kind: Override
metadata:
  name: host
  namespace: shop
spec:
  # Each target that has a region gets its own host name.
  locationSelectors:
  - matchExpressions:
    - key: region
      operator: Exists
  rules:
  - match:
      kind: Deployment
      name: web
    merge:
      spec:
        template:
          spec:
            containers:
            - name: nginx
              env:
              - name: SHOP_HOST
                value: $(target.labels.region).shop.example.com
---
apiVersion: workload.kcp.io/v1alpha1
kind: Override
metadata:
  name: registry
  namespace: shop
spec:
  # One region pulls from its own registry.
  locationSelectors:
  - matchLabels:
      region: west
  rules:
  - images:
    - prefix: docker.io/library/
      replacement: west.example.com/
