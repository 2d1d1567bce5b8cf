// Package upgrade checks that today's build takes over what a release left, with no delete, no
// restarted pod and no rerun. It needs the programs of `make assets`:
//
//	KUBEBUILDER_ASSETS=$PWD/bin/assets go test ./test/upgrade
//
// Each folder under testdata/releases is a data folder of `holdfast start` with one demo target, as that
// release's program left it: the files, and the objects in the etcd of the hub and of the target. The target
// is joined twice, by a kubeconfig and by an agent. It has workloads with pods, claims, finished Jobs and an
// orphan, and a tombstone waits for it. TestUpgrade restores all that on free ports, starts today's build on
// it, works as a user would, and then reads in etcd's history what was deleted, started or restarted.
//
// The test judges by what a user can see, not by the form of Holdfast's marks. A change of that form must
// pass against the recordings as they are: never edit one, and never record one with a later program.
//
// To add a release, or to record one again after a change of testdata/originals or TestRecord, build that
// release's program and run:
//
//	KUBEBUILDER_ASSETS=$PWD/bin/assets go test ./test/upgrade -run TestRecord -record /path/to/holdfast -as NAME
//
// A recording does not expire. Its certificates are signed again without an end, except the webhooks'. That
// one and the pods' hub tokens are the operator's to renew, as after any long stop.
//
// With -agent /path/to/holdfast, TestUpgrade runs that program as the agent, which checks an upgrade of the hub alone.
package upgrade
