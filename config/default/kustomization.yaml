# The operator, in the cluster that is its hub. It registers its own webhooks, with its own certificates.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../crd
- ../rbac
- ../manager
# With the Prometheus operator:
#- ../monitoring

patches:
# To give pods on targets an in-cluster config, put the hub's address in this file:
#- {path: hub_url_patch.yaml, target: {kind: Deployment}}
# To take agents, put their address in the first, and say in the second how it leads here:
#- {path: agent_url_patch.yaml, target: {kind: Deployment}}
#- {path: agent_service_patch.yaml}
