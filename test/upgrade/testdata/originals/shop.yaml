# The originals of workspace root, whose target is reached by a kubeconfig.
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data: {edition: first}
---
# The target has a namespace of this name already, so the copy is in one with a hashed name.
apiVersion: v1
kind: ConfigMap
metadata: {name: notes, namespace: default}
data: {edition: first}
---
apiVersion: v1
kind: Secret
metadata: {name: password, namespace: shop}
stringData: {password: test-only}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files, namespace: shop}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: main
        image: example.com/web:1
        envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: password}}]
        volumeMounts: [{name: files, mountPath: /files}]
      volumes: [{name: files, persistentVolumeClaim: {claimName: files}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: "example.com/db:1", volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: shell, namespace: shop}
spec:
  containers: [{name: main, image: "example.com/shell:1"}]
---
# It finishes, and its copy stays.
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: shop}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "example.com/migrate:1"}]
---
# It finishes, and its copy is then deleted on the target, so only the hub knows that it ran.
apiVersion: batch/v1
kind: Job
metadata: {name: cleared, namespace: shop}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "example.com/cleared:1"}]
---
# Its copy is made an orphan, and this original is then deleted.
apiVersion: apps/v1
kind: Deployment
metadata: {name: legacy, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: legacy}}
  template:
    metadata: {labels: {app: legacy}}
    spec:
      containers: [{name: main, image: "example.com/legacy:1"}]
