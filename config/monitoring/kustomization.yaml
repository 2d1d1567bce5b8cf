# For the Prometheus operator, and a Grafana that loads labelled ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: holdfast-system
resources:
- service_monitor.yaml
- rules.yaml
configMapGenerator:
- name: holdfast-dashboard
  files: [holdfast.json=dashboard.json]
  options:
    disableNameSuffixHash: true
    labels: {grafana_dashboard: "1"}
