package heartbeat

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestLostTogether(t *testing.T) {
	marked := func(when float64) func(*v1alpha1.SyncTarget) {
		return func(target *v1alpha1.SyncTarget) {
			target.Status.Conditions = append(target.Status.Conditions,
				metav1.Condition{Type: v1alpha1.ConditionMassLoss, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(at(when))})
		}
	}
	patient := func(target *v1alpha1.SyncTarget) {
		target.Spec.Heartbeat.Timeout = &metav1.Duration{Duration: 2 * time.Minute}
	}
	// The targets are named a, b, c and so on, and the timeout is 40s.
	for _, tc := range []struct {
		name    string
		records []Record
		editA   func(*v1alpha1.SyncTarget)
		want    string
	}{
		{"no targets", nil, nil, ""},
		{"two of two are too few", []Record{lost(0), lost(0)}, nil, ""},
		{"three of three", []Record{lost(0), lost(1), expired(2)}, nil, "abc"},
		{"three of five", []Record{lost(0), healthy, lost(0), healthy, lost(0)}, nil, "ace"},
		{"half is not over half", []Record{lost(0), lost(0), lost(0), healthy, healthy, healthy}, nil, ""},
		{"targets never seen do not dilute it", []Record{lost(0), lost(0), lost(0), pending, pending, pending}, nil, "abc"},
		{"nor add to it", []Record{lost(0), lost(0), pending}, nil, ""},
		{"one timeout apart", []Record{lost(40), lost(0), lost(20)}, nil, "abc"},
		{"each near the next is not enough", []Record{lost(0), lost(21), lost(41)}, nil, ""},
		{"the longer timeout counts", []Record{lost(100), lost(0), lost(0)}, patient, "abc"},
		{"an earlier loss is not part of it", []Record{expired(0), lost(900), lost(900), lost(900)}, nil, "bcd"},
		{"the last to return stays part of it", []Record{expired(50), healthy, healthy}, marked(50), "a"},
		{"until it answers", []Record{healthy, healthy, healthy}, marked(50), ""},
		{"the mark of an earlier loss", []Record{lost(900), healthy, healthy}, marked(50), ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var targets []*v1alpha1.SyncTarget
			for i, record := range tc.records {
				targets = append(targets, withRecord(record))
				targets[i].Name = string(rune('a' + i))
			}
			if tc.editA != nil {
				tc.editA(targets[0])
			}
			if got := strings.Join(slices.Sorted(maps.Keys(LostTogether(targets))), ""); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
