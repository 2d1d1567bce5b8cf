# The conformance specs that cannot pass. `make conformance` fails on any other failure, and if one of these passes.
#
#   spec    its full name, as the run prints it
#   fails   where: through a `control-plane` hub, through a `cluster` hub, or even on the rig's `node`
#   reason  why it cannot hold across two clusters, or on the rig

- spec: '[sig-apps] ReplicaSet should serve a basic image on each replica with a public image [Conformance]'
  fails: [cluster]
  reason: &proxy >-
    It calls the Pod's proxy subresource, for which the hub's API server dials the Pod's IP address itself.
    That address is in the target's network, and may be someone else's in the hub's.
- spec: '[sig-apps] ReplicationController should serve a basic image on each replica with a public image [Conformance]'
  fails: [cluster]
  reason: *proxy

- spec: '[sig-node] Container Lifecycle Hook when create a pod with lifecycle hook should execute poststart exec hook properly [NodeConformance] [Conformance]'
  fails: [cluster]
  reason: &address >-
    It reads one Pod's IP address on the hub, for another Pod to call. A cluster hub's Pods show none, since its Services
    would send traffic to that address in the hub's own network. It also needs a Node without taints.
- spec: '[sig-node] Container Lifecycle Hook when create a pod with lifecycle hook should execute poststart http hook properly [NodeConformance] [Conformance]'
  fails: [cluster]
  reason: *address
- spec: '[sig-node] Container Lifecycle Hook when create a pod with lifecycle hook should execute prestop exec hook properly [NodeConformance] [Conformance]'
  fails: [cluster]
  reason: *address
- spec: '[sig-node] Container Lifecycle Hook when create a pod with lifecycle hook should execute prestop http hook properly [NodeConformance] [Conformance]'
  fails: [cluster]
  reason: *address
