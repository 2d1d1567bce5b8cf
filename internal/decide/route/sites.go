package route

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// Site is a target on which a Service's namespace runs.
type Site struct {
	Assignment *v1alpha1.Assignment
	Target     *v1alpha1.SyncTarget
	// Replica is where the operator replica that owns the target takes calls. It is invalid while that is not known.
	Replica netip.AddrPort
}

// Ref names the site's target.
func (s Site) Ref() v1alpha1.TargetReference { return s.Assignment.Spec.TargetRef }

// Problem says why calls to a Service do not get through.
type Problem struct {
	Reason           v1alpha1.RouteReason
	Message, Command string
}

func (p *Problem) Error() string {
	if p.Command == "" {
		return p.Message
	}
	return p.Message + " Run: " + p.Command
}

// TrustCommand returns the command that trusts a target with a namespace.
func TrustCommand(target *v1alpha1.SyncTarget, namespace string) string {
	return fmt.Sprintf("holdfast workload trust %s %s -n %s", target.Name, namespace, target.Namespace)
}

// Candidates returns the sites to try for a call, in order, or why there is none. The Service may be nil.
//
// The sites' statuses can be behind, so they only decide the order: those that were last seen to serve, and the primary among them first.
func Candidates(port Port, service *corev1.Service, sites []Site) ([]Site, *Problem) {
	sites = slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return s.Assignment.Ending() })
	slices.SortFunc(sites, func(a, b Site) int {
		return cmp.Or(first(a.trouble(port) == "", b.trouble(port) == ""), first(a.Assignment.Spec.Primary, b.Assignment.Spec.Primary),
			cmp.Compare(a.Ref().String(), b.Ref().String()))
	})
	trusted := slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return !s.Target.Trusts(port.Namespace) })
	describe := fmt.Sprintf("kubectl describe service %s -n %s", port.Service, port.Namespace)
	switch {
	case service == nil:
		return nil, &Problem{v1alpha1.RouteNoService, "The hub has no such Service. Create it, or delete what names it.", ""}
	case ServicePort(service, port.Number) == nil:
		return nil, &Problem{v1alpha1.RouteNoService, fmt.Sprintf("The Service has no TCP port %d.", port.Number), describe}
	case len(service.Spec.Selector) == 0:
		return nil, &Problem{v1alpha1.RouteNoService, "The Service has no selector, and calls go only to pods that it selects.", describe}
	case len(sites) == 0:
		return nil, &Problem{v1alpha1.RouteNotPlaced, "Its namespace runs on no target.", whyCommand(port)}
	case len(trusted) == 0:
		return nil, untrusted(port, sites[0])
	}
	return trusted, nil
}

// first sorts true before false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func whyCommand(port Port) string {
	return fmt.Sprintf("holdfast why service/%s -n %s", port.Service, port.Namespace)
}

func untrusted(port Port, site Site) *Problem {
	return &Problem{
		v1alpha1.RouteNotTrusted, fmt.Sprintf("Target %s is not trusted with namespace %s.", site.Target.Name, port.Namespace), TrustCommand(site.Target, port.Namespace),
	}
}

// trouble says why, by its status, a site cannot serve a port. It returns "" if it can.
func (s Site) trouble(port Port) string {
	status := s.Assignment.Status
	if status.State == v1alpha1.AssignmentUnreachable || s.Target.HeartbeatState() != v1alpha1.HeartbeatHealthy {
		return "it does not answer"
	}
	for _, backend := range status.Backends {
		if backend.Service == port.Service && backend.Port == port.Number {
			return backend.Problem
		}
	}
	return "its pods have not been read yet"
}

// Situation is all that bears on calls to one port.
type Situation struct {
	Port Port
	// Called holds all the ports of the Service that the hub calls, in order.
	Called  []Port
	Service *corev1.Service
	Sites   []Site
	Policy  workspace.HubPolicy
	// Unavailable is why the hub cannot use an aggregated API that leads to the port, or "".
	Unavailable string
}

// Judge says whether calls get through, and if not, what to do. It leaves UsedBy empty.
func (s Situation) Judge() v1alpha1.Route {
	route := v1alpha1.Route{Namespace: s.Port.Namespace, Service: s.Port.Service, Port: s.Port.Number, Reason: v1alpha1.RouteRouted}
	candidates, problem := Candidates(s.Port, s.Service, s.Sites)
	if problem == nil {
		problem = cmp.Or(s.unserved(candidates[0]), s.unroutable(candidates[0]))
	}
	if problem == nil && s.Unavailable != "" {
		problem = &Problem{v1alpha1.RouteNoBackend, "Its API is not available, which also holds up the deletion of namespaces: " + s.Unavailable + ".", "kubectl get apiservices"}
	}
	if problem != nil {
		route.Reason, route.Message, route.Command = problem.Reason, problem.Message, problem.Command
	} else {
		route.Message = fmt.Sprintf("Target %s answers.", candidates[0].Target.Name)
	}
	return route
}

func (s Situation) unserved(best Site) *Problem {
	trouble := best.trouble(s.Port)
	if trouble == "" {
		return nil
	}
	// After a failover, the cure is to trust the new target.
	for _, other := range s.Sites {
		if a := other.Assignment; a.Spec.Withdrawal == nil && !a.Ending() && !other.Target.Trusts(s.Port.Namespace) && best.Assignment.Spec.Withdrawal != nil {
			return untrusted(s.Port, other)
		}
	}
	return &Problem{v1alpha1.RouteNoBackend, fmt.Sprintf("Target %s cannot serve it: %s.", best.Target.Name, trouble),
		fmt.Sprintf("kubectl get pods -n %s -l %s", s.Port.Namespace, labels.Set(s.Service.Spec.Selector))}
}

// unroutable finds what keeps the hub from bringing a call to the operator.
func (s Situation) unroutable(best Site) *Problem {
	switch {
	case s.Service.Spec.ClusterIP == corev1.ClusterIPNone:
		return &Problem{Reason: v1alpha1.RouteNotRoutable, Message: "The Service is headless, and the hub calls only one that has a cluster IP."}
	case !s.Policy.RoutesToPods:
	case s.Port != s.Called[0]:
		return &Problem{Reason: v1alpha1.RouteNotRoutable, Message: fmt.Sprintf(
			"A cluster hub can call only one port of a Service on a target, which is %d. Give this port a Service of its own.", s.Called[0].Number)}
	case best.Replica.Addr().IsLoopback():
		return &Problem{Reason: v1alpha1.RouteNotRoutable, Message: "The operator listens on a loopback address, to which no Service can lead. Set its --kubelet-bind-address."}
	}
	return nil
}

// Explain words a route that is not Routed for someone who does not know why the hub calls it.
func Explain(r v1alpha1.Route) string {
	return fmt.Sprintf("The hub cannot call port %d of Service %s/%s, for %s. %s", r.Port, r.Namespace, r.Service, r.UsedBy, r.Message)
}
