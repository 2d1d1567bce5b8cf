package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=create,namespace=holdfast-system
// +kubebuilder:rbac:groups="",resources=configmaps,resourceNames=holdfast-history,verbs=get;update,namespace=holdfast-system

const (
	// ConfigMapName is where the ledger is kept, in the operator's namespace.
	ConfigMapName = "holdfast-history"
	ledgerKey     = "ledger"

	// flushInterval bounds the hub writes of a stream of new copies. It is also
	// how many of the newest stamps a crash can leave uncovered.
	flushInterval = 500 * time.Millisecond
	flushTimeout  = 5 * time.Second
)

// ErrBehind means that the hub has forgotten what this run recorded: it was
// restored, and all that has been cached from it is void.
var ErrBehind = errors.New("the hub's history is behind what was recorded in it")

// Recorder hands out the stamps of one run, and writes them to the ledger.
type Recorder struct {
	configMaps corev1client.ConfigMapInterface
	syncDue    chan struct{}
	read       chan struct{}
	markRead   func()
	// writing lets only one Sync run at a time.
	writing sync.Mutex

	mu sync.Mutex
	// known is the ledger as it was last read or written.
	known Ledger
	// next is the stamp that Stamp returns until the next Sync; its first use sets its count.
	// issued is the highest count that Stamp has returned, and recorded the highest that is known to be in the ledger.
	next             Stamp
	issued, recorded int64
}

// NewRecorder begins a run. Make a new one after each outage of the hub, during which that may have been restored.
func NewRecorder(configMaps corev1client.ConfigMapInterface) *Recorder {
	read := make(chan struct{})
	return &Recorder{
		configMaps: configMaps, syncDue: make(chan struct{}, 1), next: Stamp{Run: time.Now().UnixMicro(), Count: 1},
		read: read, markRead: sync.OnceFunc(func() { close(read) }),
	}
}

// Read is closed once the ledger has been read.
func (r *Recorder) Read() <-chan struct{} { return r.read }

// Stamp returns the stamp for a copy whose original exists now.
func (r *Recorder) Stamp() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.issued < r.next.Count {
		r.next.Count = max(r.next.Count, time.Now().UnixMicro()-r.next.Run)
		r.issued = r.next.Count
	}
	r.requestSync()
	return r.next.String()
}

func (r *Recorder) requestSync() {
	select {
	case r.syncDue <- struct{}{}:
	default:
	}
}

// Known reports, without a request, whether a stamp is this run's or in the ledger as last seen.
func (r *Recorder) Known(stamp string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, _ := parseStamp(stamp)
	return s.Run == r.next.Run || r.known.Covers(stamp)
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Recorder) NeedLeaderElection() bool { return false }

// Start writes stamps to the ledger until ctx ends.
func (r *Recorder) Start(ctx context.Context) error {
	r.requestSync()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.syncDue:
		}
		if _, err := r.Sync(ctx); errors.Is(err, ErrBehind) {
			return err
		} else if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot record the hub's history")
			r.requestSync()
		}
		select {
		case <-ctx.Done():
		case <-time.After(flushInterval):
		}
	}
}

// Sync reads the ledger live, adds the stamps that it lacks, and returns it.
func (r *Recorder) Sync(ctx context.Context) (Ledger, error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()

	r.mu.Lock()
	due, recorded := Stamp{Run: r.next.Run, Count: r.issued}, r.recorded
	r.next.Count = r.issued + 1
	r.mu.Unlock()

	var ledger Ledger
	// Every replica writes to the one ledger.
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(retry.DefaultBackoff, lostRace, func() (err error) {
		ledger, err = r.extend(ctx, recorded, due)
		return err
	})
	if errors.Is(err, ErrBehind) {
		r.requestSync() // Start finds the same, and ends the run.
	}
	if err != nil {
		return Ledger{}, fmt.Errorf("ConfigMap %s: %w", ConfigMapName, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known, r.recorded = ledger, due.Count
	r.markRead()
	return ledger, nil
}

func (r *Recorder) extend(ctx context.Context, recorded int64, due Stamp) (Ledger, error) {
	stored, err := r.configMaps.Get(ctx, ConfigMapName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		stored = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: ConfigMapName}}
	} else if err != nil {
		return Ledger{}, err
	}
	var ledger Ledger
	if json.Unmarshal([]byte(stored.Data[ledgerKey]), &ledger) != nil {
		// A ledger that cannot be read covers nothing, which keeps every copy.
		ledger = Ledger{}
	}
	switch {
	case ledger.covers(due):
		return ledger, nil
	case !ledger.covers(Stamp{due.Run, recorded}):
		return Ledger{}, ErrBehind
	}

	ledger = ledger.With(due)
	encoded, err := json.Marshal(ledger)
	if err != nil {
		return Ledger{}, err
	}
	stored.Data = map[string]string{ledgerKey: string(encoded)}
	if stored.ResourceVersion == "" {
		_, err = r.configMaps.Create(ctx, stored, metav1.CreateOptions{})
	} else {
		_, err = r.configMaps.Update(ctx, stored, metav1.UpdateOptions{})
	}
	return ledger, err
}
