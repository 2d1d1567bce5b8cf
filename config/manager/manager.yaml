apiVersion: apps/v1
kind: Deployment
metadata:
  name: holdfast-operator
  namespace: holdfast-system
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/component: operator
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: holdfast
        app.kubernetes.io/component: operator
    spec:
      serviceAccountName: holdfast-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector:
        kubernetes.io/os: linux
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: holdfast
            app.kubernetes.io/component: operator
      containers:
      - name: holdfast
        image: holdfast:latest
        imagePullPolicy: IfNotPresent
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        args:
        - operator
        - --hub-kind=cluster
        - --webhook-bind-address=:9443
        - --webhook-service=holdfast-webhook
        - --kubelet-bind-address=:9444
        - --kubelet-advertise-address=$(POD_IP)
        - --health-probe-bind-address=:8081
        - --metrics-bind-address=:8080
        - --metrics-secure
        env:
        - name: POD_IP
          valueFrom: {fieldRef: {fieldPath: status.podIP}}
        ports:
        - {name: webhook, containerPort: 9443}
        - {name: kubelet, containerPort: 9444}
        - {name: agents, containerPort: 8443}
        - {name: metrics, containerPort: 8080}
        - {name: probes, containerPort: 8081}
        startupProbe:
          httpGet: {path: /healthz, port: probes}
          periodSeconds: 2
          timeoutSeconds: 5
          failureThreshold: 150
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          periodSeconds: 20
          timeoutSeconds: 5
          failureThreshold: 3
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 3
          timeoutSeconds: 5
          failureThreshold: 3
        lifecycle:
          # Services send requests here for a moment longer, and the webhooks fail closed.
          preStop: {sleep: {seconds: 3}}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: holdfast-operator
  namespace: holdfast-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: operator
