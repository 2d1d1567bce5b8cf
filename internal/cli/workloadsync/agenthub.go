package workloadsync

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/distinct"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// readEndpoint returns the address that the operator has published for agents, and its CA certificate.
func (e *agentEnrolment) readEndpoint(ctx context.Context) (server string, ca []byte, err error) {
	var endpoint corev1.ConfigMap
	key := client.ObjectKey{Namespace: session.OperatorNamespace, Name: enrol.EndpointConfigMap}
	switch err := e.hub.client.Get(ctx, key, &endpoint); {
	case apierrors.IsNotFound(err):
		return "", nil, fmt.Errorf("this hub takes no agents, as it has no ConfigMap %s: run its operator with --agent-url, or give --target-kubeconfig in place of -o", key)
	case err != nil:
		return "", nil, fmt.Errorf("reading the hub's address for agents: %w", err)
	}
	server, ca = endpoint.Data[enrol.ServerKey], []byte(endpoint.Data[enrol.CAKey])
	address, err := url.Parse(server)
	if err != nil || address.Host == "" || len(ca) == 0 {
		return "", nil, fmt.Errorf("the ConfigMap %s lacks a URL under %q or a certificate under %q: check that the operator is running", key, enrol.ServerKey, enrol.CAKey)
	}
	if isLoopback(address.Hostname()) {
		e.out.Warn("the agent is to dial %s, a loopback address, which in a pod is the pod itself. Give the operator an --agent-url that the cluster can reach.", server)
	}
	if isService(address.Hostname()) {
		e.out.Warn("the agent is to dial %s, a Service that only the hub's own cluster has. For any other, set the chart's agents.url.", server)
	}
	return server, ca, nil
}

func isService(host string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(host, "."), ".cluster.local"), ".svc")
}

func isLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}

// exportedTo returns the resources of a target's exports, as they will be once the request is written.
func (e *agentEnrolment) exportedTo(ctx context.Context, target *v1alpha1.SyncTarget) ([]v1alpha1.GroupResource, error) {
	resources := distinct.Append(nil, e.writer.exported...)
	for _, ref := range target.Spec.SupportedAPIExports {
		w := e.hub.tree.Resolve(target.Namespace, ref.Path)
		if w == nil {
			continue
		}
		var export v1alpha1.APIExport
		err := e.hub.client.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: ref.Export}, &export)
		switch {
		case err == nil:
		case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return nil, fmt.Errorf("reading APIExport %s:%s: %w", w.Spec.Path, ref.Export, err)
		case ref.Export == v1alpha1.KubernetesExportName:
			export.Spec.Resources = translate.DefaultExport()
		default:
			e.out.Warn("the agent's role may lack the resources of APIExport %s:%s; the SyncTarget will say if it does: %v", w.Spec.Path, ref.Export, err)
		}
		// A user may use an export without the right to read it. The target's status
		// then has the resources, which the operator read from the export.
		if apierrors.IsForbidden(err) {
			for _, synced := range target.Status.SyncedResources {
				resources = distinct.Append(resources, synced.GroupResource)
			}
		}
		for _, resource := range export.Spec.Resources {
			resources = distinct.Append(resources, resource.GroupResource)
		}
	}
	return resources, nil
}
