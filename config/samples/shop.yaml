# An ordinary application.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    app: shop
    # Only a cluster hub needs this. On a control plane, a namespace without it is root's too.
    workload.kcp.io/workspace: root
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: shop
data:
  index.html: |
    <h1>Written to the hub, served from a target</h1>
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: nginx
        image: nginx:1.27
        ports:
        - containerPort: 80
        volumeMounts:
        - name: pages
          mountPath: /usr/share/nginx/html
      volumes:
      - name: pages
        configMap:
          name: web
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  selector:
    app: web
  ports:
  - port: 80
