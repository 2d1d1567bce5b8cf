apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {version: {{ quote .Values.version }}}
spec:
  replicas: 2
  progressDeadlineSeconds: {{ .Values.deadline | default 600 }}
  selector: {matchLabels: {name: web}}
  template:
    metadata: {labels: {name: web}}
    spec: {containers: [{name: main, image: "image:{{ .Values.version }}"}]}
