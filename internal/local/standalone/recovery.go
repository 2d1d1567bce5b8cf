package standalone

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/local/install"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// ledToHub finds --hub-url in the InClusterConfig condition, as the releases that kept no flags worded it.
var ledToHub = regexp.MustCompile(`^Pods are led to the hub at (https://\S+:\d+)\.`)

// traces are the addresses that a hub's last start left behind. Any may be missing.
type traces struct {
	// server is the API server's address in the administrator's kubeconfig.
	server url.URL
	// hubURL is where pods were led, and agentURL where agents were told to connect.
	hubURL, agentURL string
	// agentsAddress is where the hub listened for agents, unless --agent-url said otherwise.
	agentsAddress string
}

// recoverKept works out the flags of a folder whose last start did not keep them.
func (s *stack) recoverKept(ctx context.Context) (keptFlags, error) {
	dir := s.Folder.path("hub")
	_, err := localhub.KeptAddress(dir, "apiserver")
	if isNew := err != nil; isNew {
		return keptFlags{}, nil
	}
	found := traces{server: s.Folder.lastServer()}
	// The folder has no such port if the hub never listened on one of its own choice.
	found.agentsAddress, _ = localhub.KeptAddress(dir, agentsPort)
	found.agentsAddress = cmp.Or(s.Operator.Agents.BindAddress, found.agentsAddress)
	if s.Given(hubURLFlag) && s.Given(agentURLFlag) {
		return found.flags(), nil
	}

	// The other two are in the hub's objects. They decide its certificate and its listeners,
	// so they are read from an API server that runs only for this, on loopback.
	hub, err := localhub.Open(localhub.Config{
		Name: "hub", Dir: dir, Assets: s.Assets, Role: localhub.RoleHub, APIPort: s.HubPort, ExternalEtcd: s.ExternalEtcd, Log: s.Log,
	})
	if err != nil {
		return nil, err
	}
	defer hub.Stop()
	if err := hub.StartAPI(ctx); err != nil {
		return nil, err
	}
	if err := found.readHub(ctx, hub.AdminConfig()); err != nil {
		return nil, err
	}
	return found.flags(), nil
}

// lastServer returns the address in the administrator's kubeconfig. The user may have edited that
// file, so a host that the hub's certificate does not name is not taken for the hub's.
func (f Folder) lastServer() url.URL {
	kubeconfig, err := clientcmd.LoadFromFile(f.AdminKubeconfig())
	if err != nil || kubeconfig.Clusters["hub"] == nil {
		return url.URL{}
	}
	server, err := url.Parse(kubeconfig.Clusters["hub"].Server)
	if err != nil {
		return url.URL{}
	}
	path := f.path("hub", "pki", "apiserver.pem")
	if pair, err := tls.LoadX509KeyPair(path, path); err != nil || pair.Leaf.VerifyHostname(server.Hostname()) != nil {
		return url.URL{}
	}
	return url.URL{Scheme: server.Scheme, Host: server.Host}
}

func (t *traces) readHub(ctx context.Context, admin *rest.Config) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	hub, err := client.New(admin, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	var endpoint corev1.ConfigMap
	if err := hub.Get(ctx, client.ObjectKey{Namespace: install.Namespace, Name: enrol.EndpointConfigMap}, &endpoint); client.IgnoreNotFound(err) != nil {
		return err
	}
	t.agentURL = endpoint.Data[enrol.ServerKey]

	// A hub whose first start was cut short may have no CRDs.
	var targets v1alpha1.SyncTargetList
	if err := hub.List(ctx, &targets); err != nil && !meta.IsNoMatchError(err) {
		return err
	}
	for _, target := range targets.Items {
		if condition := meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionInClusterConfig); condition != nil {
			if match := ledToHub.FindStringSubmatch(condition.Message); match != nil {
				t.hubURL = match[1]
				break
			}
		}
	}
	return nil
}

// flags returns the fewest flags that give the addresses that were found.
func (t *traces) flags() keptFlags {
	kept := keptFlags{}
	if host := t.server.Hostname(); host != "" && host != loopback {
		kept[hostnameFlag] = host
	}
	if t.hubURL != "" && t.hubURL != t.server.String() {
		kept[hubURLFlag] = t.hubURL
	}
	if t.agentURL != "" {
		host, port, err := net.SplitHostPort(t.agentsAddress)
		if err != nil || t.agentURL != defaultAgentURL(kept[hostnameFlag], host, port) {
			kept[agentURLFlag] = t.agentURL
		}
	}
	return kept
}
