package servers

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/holdfast-dev/holdfast/internal/connect/agent"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
)

const (
	agentProbeFlag    = "health-probe-bind-address"
	agentProbeAddress = ":8081"
)

// NewAgentCommand returns `agent`.
func NewAgentCommand() *cobra.Command {
	var (
		options    agent.Options
		kubeconfig string
	)
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Connect a cluster that the hub cannot dial",
		Long: `Keep a tunnel open to the hub's operator, and pass its requests to this
cluster's API server. "holdfast workload sync NAME -o FILE" writes a manifest
that runs it. It honours HTTPS_PROXY and NO_PROXY, and follows changes to its files.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Cluster, err = agentCluster(kubeconfig); err != nil {
				return err
			}
			if kubeconfig == "" && !cmd.Flags().Changed(agentProbeFlag) {
				options.ProbeAddress = agentProbeAddress
			}
			options.ServerFile = filepath.Join(filepath.Dir(options.TokenFile), enrol.ServerKey)
			logger := newLogger(cmd.ErrOrStderr(), 0)
			return agent.Run(logr.NewContext(cmd.Context(), logger), options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&kubeconfig, "kubeconfig", "", "Path of this cluster's kubeconfig (default: the pod's ServiceAccount)")
	flags.StringVar(&options.Server, "server", "", `The operator's --agent-url (default: what the file "server" beside the token file holds)`)
	flags.StringVar(&options.CAFile, "ca-file", filepath.Join(enrol.SecretDir, enrol.CAKey), "File with the only CA that is trusted for the server")
	flags.StringVar(&options.TokenFile, "token-file", filepath.Join(enrol.SecretDir, enrol.TokenKey), "File with the SyncTarget's token")
	flags.StringVar(&options.ProbeAddress, agentProbeFlag, "", "Host and port on which to serve /healthz and /readyz (default: "+agentProbeAddress+" in a pod, none with --kubeconfig)")
	return cmd
}

// agentCluster does not fall back on KUBECONFIG or the home folder: the hub
// would get whatever cluster the user last worked with.
func agentCluster(kubeconfig string) (*rest.Config, error) {
	if kubeconfig != "" {
		rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}
		raw, err := rules.Load()
		if err != nil {
			return nil, fmt.Errorf("reading --kubeconfig: %w", err)
		}
		config, err := clientcmd.NewNonInteractiveClientConfig(*raw, "", &clientcmd.ConfigOverrides{}, rules).ClientConfig()
		if err != nil {
			return nil, fmt.Errorf("--kubeconfig %s cannot be used: %w", kubeconfig, err)
		}
		return config, nil
	}
	config, err := rest.InClusterConfig()
	if errors.Is(err, rest.ErrNotInCluster) {
		return nil, errors.New("this is not a pod: give --kubeconfig, for the cluster that the agent is to connect")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the pod's ServiceAccount: %w", err)
	}
	// HTTPS_PROXY is for reaching the hub. Requests to this cluster carry the
	// ServiceAccount's token, and must not go through that proxy.
	config.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	return config, nil
}
