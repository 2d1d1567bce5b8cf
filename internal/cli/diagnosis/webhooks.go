package diagnosis

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
)

// rootStatus is empty for a user who may not read the root Workspace.
func (s *Snapshot) rootStatus() v1alpha1.WorkspaceStatus {
	if root := s.Tree.ByName(v1alpha1.RootWorkspaceName); root != nil {
		return root.Status
	}
	return v1alpha1.WorkspaceStatus{}
}

// caller answers for a webhook configuration, a CRD or an APIService that leads to a Service on a target.
func (c *checker) caller() *Finding {
	if !slices.ContainsFunc(route.CallerKinds, func(k route.CallerKind) bool { return k.Group == c.Resource.Group && k.Resource == c.Resource.Resource }) {
		return nil
	}
	ports := route.PortsOf(c.Object)
	routes := slices.DeleteFunc(slices.Clone(c.rootStatus().Routes), func(r v1alpha1.Route) bool {
		return !slices.Contains(ports, route.Port{Namespace: r.Namespace, Service: r.Service, Number: r.Port})
	})
	if len(routes) == 0 {
		return nil
	}
	if f := first(c.operator, func() *Finding { return c.judge(routes) }); f != nil {
		return f
	}
	if slices.ContainsFunc(c.rootStatus().PodWebhooks, func(w v1alpha1.PodWebhook) bool { return w.Configuration == c.subject() }) {
		c.note(stageWebhook, "%s", route.PodWebhookAdvice)
	}
	return found(Well, stageRoute, string(v1alpha1.RouteRouted), "The hub reaches what %s names.", c.subject())
}

// called finds what keeps the hub's API server from a Service that it calls.
func (c *checker) called() *Finding {
	if !c.is("services") {
		return nil
	}
	return c.judge(slices.DeleteFunc(slices.Clone(c.rootStatus().Routes), func(r v1alpha1.Route) bool {
		return r.Namespace != c.Namespace.Name || r.Service != c.Object.GetName()
	}))
}

func (c *checker) judge(routes []v1alpha1.Route) *Finding {
	for _, r := range routes {
		if r.Reason == v1alpha1.RouteRouted {
			c.pass(stageRoute, "the hub calls port %d of Service %s. %s", r.Port, r.Service, r.Message)
			continue
		}
		f := found(Blocked, stageRoute, string(r.Reason), "%s", route.Explain(r))
		if r.Command != "" {
			f.run("%s", r.Command)
		}
		return f
	}
	return nil
}

// notePodWebhooks names the hub's webhooks that would be called for the object's pods, if they were not made on a target.
func (c *checker) notePodWebhooks() {
	path := []string{"spec", "template", "metadata", "labels"}
	switch {
	case c.is("cronjobs.batch"):
		path = append([]string{"spec", "jobTemplate"}, path...)
	case c.is("pods") && c.mirrored():
		path = path[2:]
	case c.is("pods") || !c.reportsBack():
		return
	}
	podLabels, _, _ := unstructured.NestedStringMap(c.Object.Object, path...)
	var missing []string
	for _, w := range c.rootStatus().PodWebhooks {
		if selects(&w.NamespaceSelector, c.Namespace.Labels) && selects(&w.ObjectSelector, podLabels) {
			missing = distinct.Append(missing, w.Configuration)
		}
	}
	if len(missing) > 0 {
		c.note(stageWebhook, "not applied to its pods: %s, since %s", display.Some(missing), route.PodWebhookAdvice)
	}
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}
