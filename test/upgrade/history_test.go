package upgrade_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// history is what happened on a cluster after the upgrade. It comes from etcd, so it misses nothing, however
// brief, and rests on no word of Holdfast's. Objects are named by their keys, as in "pods/shop/shell".
type history struct {
	// deleted has the objects that went, or began to.
	deleted []string
	// started has the new objects that mean a new pod, run or volume.
	started []string
	// restarted has the release's objects whose pod template or containers changed.
	restarted []string
	// orphaned has the release's objects whose orphan mark changed.
	orphaned []string
}

var (
	// transient matches what comes and goes on any cluster.
	transient = regexp.MustCompile(`^(events|leases|masterleases|peerserverleases)/`)
	starting  = regexp.MustCompile(`^(pods|replicasets|controllerrevisions|jobs|persistentvolumeclaims|persistentvolumes)/`)
)

// readHistory compares each write after a revision with the objects that were restored up to it.
func readHistory(t *testing.T, restored objects, dataDir string, revision int64) history {
	var h history
	for _, c := range startEtcd(t, dataDir).changesAfter(t, revision) {
		name, isObject := strings.CutPrefix(string(c.Entry.Key), "/registry/")
		if !isObject || transient.MatchString(name) {
			continue
		}
		note := func(list *[]string, happened bool) {
			if happened && !slices.Contains(*list, name) {
				*list = append(*list, name)
			}
		}
		note(&h.deleted, c.deletes())
		note(&h.started, c.creates() && starting.MatchString(name))
		if before := restored[string(c.Entry.Key)]; before != nil && !c.deletes() {
			after := c.Entry.object(t)
			note(&h.deleted, after.GetDeletionTimestamp() != nil)
			note(&h.restarted, differ(before, after, "spec", "template") || differ(before, after, "spec", "containers"))
			note(&h.orphaned, differ(before, after, "metadata", "annotations", "workload.kcp.io/orphan"))
		}
	}
	return h
}

func differ(a, b *unstructured.Unstructured, path ...string) bool {
	inA, _, _ := unstructured.NestedFieldNoCopy(a.Object, path...)
	inB, _, _ := unstructured.NestedFieldNoCopy(b.Object, path...)
	return !reflect.DeepEqual(inA, inB)
}
