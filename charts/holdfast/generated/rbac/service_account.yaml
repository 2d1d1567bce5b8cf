apiVersion: v1
kind: ServiceAccount
metadata:
  name: holdfast-operator
  namespace: holdfast-system
