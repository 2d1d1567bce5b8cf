apiVersion: v2
name: holdfast
description: Runs ordinary Kubernetes objects, written to one API server, on other clusters
type: application
version: 0.1.0
appVersion: latest
# For ValidatingAdmissionPolicy, and a preStop hook that needs no shell.
kubeVersion: ">=1.31.0-0"
home: https://github.com/holdfast-dev/holdfast
keywords: [multi-cluster, edge, operator]
