apiVersion: v1
kind: Service
metadata:
  name: holdfast-agents
  namespace: holdfast-system
spec:
  type: LoadBalancer
