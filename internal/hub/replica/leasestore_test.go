package replica_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// leaseStore answers requests for Leases from memory. It keeps the rules of an API server
// on which fencing depends: versions, UIDs, preconditions, and an update that creates.
type leaseStore struct {
	mu      sync.Mutex
	leases  map[string]coordinationv1.Lease
	version int
}

var leasesResource = coordinationv1.Resource("leases")

func newLeaseStore() *leaseStore { return &leaseStore{leases: map[string]coordinationv1.Lease{}} }

func (s *leaseStore) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	answer, err := s.serve(r)
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		status := refusal.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		answer = &status
	} else if err != nil {
		return nil, err
	}
	if err := json.NewEncoder(w).Encode(answer); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func (s *leaseStore) serve(r *http.Request) (runtime.Object, error) {
	_, name, _ := strings.Cut(r.URL.Path, "/leases/")
	stored, exists := s.leases[name]
	switch {
	case r.Method == http.MethodPost || r.Method == http.MethodPut:
		return s.write(r)
	case name == "":
		return s.list(r)
	case !exists:
		return nil, apierrors.NewNotFound(leasesResource, name)
	case r.Method == http.MethodDelete:
		return &stored, s.delete(r, stored)
	}
	return &stored, nil
}

func (s *leaseStore) list(r *http.Request) (runtime.Object, error) {
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, err
	}
	list := &coordinationv1.LeaseList{}
	for _, lease := range s.leases {
		if selector.Matches(labels.Set(lease.Labels)) {
			list.Items = append(list.Items, lease)
		}
	}
	return list, nil
}

func (s *leaseStore) write(r *http.Request) (runtime.Object, error) {
	var lease coordinationv1.Lease
	if err := json.NewDecoder(r.Body).Decode(&lease); err != nil {
		return nil, err
	}
	stored, exists := s.leases[lease.Name]
	switch {
	case r.Method == http.MethodPost && exists:
		return nil, apierrors.NewAlreadyExists(leasesResource, lease.Name)
	case lease.UID != "" && lease.UID != stored.UID, exists && lease.ResourceVersion != stored.ResourceVersion:
		return nil, conflict(lease.Name)
	}
	s.version++
	lease.UID, lease.ResourceVersion = stored.UID, strconv.Itoa(s.version)
	if !exists {
		lease.UID = types.UID("uid-" + lease.ResourceVersion)
	}
	s.leases[lease.Name] = lease
	return &lease, nil
}

func (s *leaseStore) delete(r *http.Request, stored coordinationv1.Lease) error {
	var options metav1.DeleteOptions
	if err := json.NewDecoder(r.Body).Decode(&options); err != nil {
		return err
	}
	if p := options.Preconditions; p != nil &&
		(ptr.Deref(p.UID, stored.UID) != stored.UID || ptr.Deref(p.ResourceVersion, stored.ResourceVersion) != stored.ResourceVersion) {
		return conflict(stored.Name)
	}
	delete(s.leases, stored.Name)
	return nil
}

func conflict(name string) error {
	return apierrors.NewConflict(leasesResource, name, errors.New("a precondition has failed"))
}
