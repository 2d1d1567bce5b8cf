apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- service_account.yaml
- role.yaml
- role_binding.yaml
- agent_endpoint_role.yaml
- workspace_roles.yaml
- metrics_reader_role.yaml
- pod_metrics_role.yaml
