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

- spec: '[sig-apps] Job should allow to use the pod failure policy on exit code to fail the job early [Conformance]'
  fails: [cluster]
  reason: &taint >-
    It looks for a Node without taints. On a cluster hub the virtual Node has one, which keeps the hub's own Pods,
    such as its DaemonSets', from being scheduled on a target that they were never placed on.
- spec: '[sig-apps] Job should allow to use a pod failure policy to ignore failure matching on DisruptionTarget condition [Conformance]'
  fails: [cluster]
  reason: *taint

- spec: '[sig-apps] StatefulSet Basic StatefulSet functionality [StatefulSetBasic] Should recreate evicted statefulset [Conformance]'
  fails: [control-plane, cluster]
  reason: >-
    It pins two Pods with one host port to one Node by name, so that the kubelet rejects the second. A virtual Node stands for
    a whole cluster, whose scheduler chooses the real node and never makes that clash. On a cluster hub it also needs a Node without taints.

- spec: '[sig-apps] Job should adopt matching orphans and release non-matching pods [Conformance]'
  fails: [control-plane]
  reason: &mirror >-
    It replaces the labels of a workload's pod. That pod is the target's, and the hub has a mirror of it. Holdfast changes
    nothing on a target that it did not make there, so the hub refuses the edit and says where to make it.
- spec: '[sig-apps] ReplicationController should release no longer matching pods [Conformance]'
  fails: [control-plane]
  reason: *mirror

- spec: '[sig-node] RuntimeClass should reject a Pod requesting a non-existent RuntimeClass [NodeConformance] [Conformance]'
  fails: [control-plane]
  reason: &class >-
    It expects the hub's admission to go by the hub's RuntimeClasses. A class names a handler of a target's nodes, so each target has its own,
    and a Pod is written before its target is known. The target's admission judges the Pod, and its refusal comes up as a condition.
- spec: '[sig-node] RuntimeClass should reject a Pod requesting a deleted RuntimeClass [NodeConformance] [Conformance]'
  fails: [control-plane]
  reason: *class
- spec: '[sig-node] RuntimeClass should schedule a Pod requesting a RuntimeClass and initialize its Overhead [NodeConformance] [Conformance]'
  fails: [control-plane]
  reason: *class
