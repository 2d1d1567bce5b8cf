apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/workload.kcp.io_apiexports.yaml
- bases/workload.kcp.io_apiresourceschemas.yaml
- bases/workload.kcp.io_assignments.yaml
- bases/workload.kcp.io_overrides.yaml
- bases/workload.kcp.io_placements.yaml
- bases/workload.kcp.io_synctargets.yaml
- bases/workload.kcp.io_workspaces.yaml
