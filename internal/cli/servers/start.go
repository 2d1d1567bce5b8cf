// Package servers holds the commands that run servers, `start`, `operator` and `agent`,
// and `demo`, which controls those of `start`. No other command imports the operator.
package servers

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/url"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
	"github.com/holdfast-dev/holdfast/internal/local/standalone"
)

// maxDemoTargets keeps a typo from starting hundreds of API servers.
const maxDemoTargets = 20

func addDataDirFlag(flags *pflag.FlagSet, folder *standalone.Folder) {
	flags.StringVar((*string)(folder), "data-dir", ".holdfast", "Folder that holds the hub's data, certificates and logs")
}

// NewStartCommand returns `start`.
func NewStartCommand() *cobra.Command {
	var (
		options  standalone.Options
		operator operatorFlags
		toStderr bool
	)
	operator.options.HubKind = workspace.ControlPlaneHub
	cmd := &cobra.Command{
		Use:   "start",
		Short: "Run a hub, with its operator, on this machine",
		Long: `Run a hub on this machine: etcd, kube-apiserver, the few controllers that it
needs, and the operator. A restart keeps all data, ports and certificates, and
the addresses that agents and pods use: --external-hostname, --hub-url,
--agent-url and --agent-bind-address. Give one again to replace it, or give it
empty to go back to its default.`,
		Example: "  holdfast start --demo-targets 2",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("demo-targets") {
				options.DemoTargets = len(options.Folder.DemoTargets())
			}
			if err := operator.validate(); err != nil {
				return err
			}
			if operator.options.HubKind == workspace.ClusterHub {
				return errors.New("the hub of `holdfast start` is a control-plane: for --hub-kind=cluster, run `holdfast operator` against a cluster")
			}
			if err := validateStart(options); err != nil {
				return err
			}
			if toStderr {
				options.Log = os.Stderr
			}
			out := cmd.OutOrStdout()
			options.Operator, options.NewLogger = operator.options, operator.logTo
			options.Given = cmd.Flags().Changed
			options.OnStarting = func(inherited []string) { printStarting(out, options.Folder, inherited) }
			options.OnReady = func(hub *localhub.Cluster, targets []string) { printReady(out, options.Folder, hub, targets) }
			options.OnNotice = func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), message) }
			options.OnStopping = func() { fmt.Fprintf(out, "Stopping. The data stays in %s.\n", options.Folder) }
			return standalone.Run(cmd.Context(), options)
		},
	}
	addStartFlags(cmd.Flags(), &options)
	cmd.Flags().BoolVar(&toStderr, "log-to-stderr", false, "Write the logs of the operator and of every program to standard error, and not to the data folder")
	operator.add(cmd.Flags())
	cmd.Flags().Lookup("hub-kind").Usage = "What the hub is. This one can only be a control-plane"
	addStartAddressFlags(cmd.Flags(), &operator)
	return cmd
}

func addStartFlags(flags *pflag.FlagSet, options *standalone.Options) {
	addDataDirFlag(flags, &options.Folder)
	flags.IntVar(&options.HubPort, "hub-port", 0, "Port of the hub's API server (default: one that the data folder keeps)")
	flags.StringVar(&options.KubeletIP, "kubelet-advertise-address", "", "IP address of this machine on which to serve logs and exec, for the API servers of other replicas (default: loopback)")
	flags.StringVar(&options.Secrets.Kubeconfig, "kubeconfig-secret", "", "In a pod: an existing Secret in its namespace, which gets the administrator's kubeconfig for --hub-url")
	flags.StringVar(&options.Secrets.Credentials, "credentials-secret", "",
		"In a pod, with --etcd-servers: an existing Secret in its namespace, which keeps the hub's authorities and tokens for all replicas, and overrules the data folder's")
	flags.IntVar(&options.DemoTargets, "demo-targets", 0, "Number of target clusters with simulated nodes to run (default: those that the data folder has)")
	flags.StringVar(&options.ExternalHostname, "external-hostname", "", "Name or IP address by which other machines reach the hub, which then listens on every interface")
	flags.StringVar(&options.Assets.Dir, "assets-dir", "", "Folder with etcd, kube-apiserver and the rest (default: $KUBEBUILDER_ASSETS, assets/ beside this binary, PATH)")
	flags.StringVar((*string)(&options.EtcdQuota), "etcd-quota", "", "Size, up to 8Gi, past which an etcd in the data folder takes no writes (default: the last one given, or 2Gi)")
	etcd := &options.ExternalEtcd
	flags.StringSliceVar(&etcd.Servers, "etcd-servers", nil, "URLs of an etcd to keep the hub's objects in, in place of one in the data folder")
	flags.StringVar(&etcd.CAFile, "etcd-cafile", "", "Certificate authority that verifies --etcd-servers")
	flags.StringVar(&etcd.CertFile, "etcd-certfile", "", "Client certificate for --etcd-servers")
	flags.StringVar(&etcd.KeyFile, "etcd-keyfile", "", "Key of --etcd-certfile")
}

// addStartAddressFlags adds fewer address flags than `operator` has: the hub is on this machine, so the webhooks need no URL or Service.
func addStartAddressFlags(flags *pflag.FlagSet, operator *operatorFlags) {
	flags.StringVar(&operator.options.Webhooks.BindAddress, "webhook-bind-address", "", "Host and port on which the webhooks listen (default: a loopback port that the data folder keeps)")
	agents := &operator.options.Agents
	flags.StringVar(&agents.URL, "agent-url", "", "Address, as https://HOST:PORT, at which agents reach the operator (default: the hub's host, and the port that it listens on for them)")
	flags.StringVar(&agents.BindAddress, "agent-bind-address", "", "Host and port on which to listen for agents (default: as --agent-url says, else the hub's interfaces and a port that the data folder keeps)")
}

func validateStart(options standalone.Options) error {
	host := options.ExternalHostname
	switch {
	case options.Folder == "":
		return errors.New("--data-dir must not be empty")
	case options.DemoTargets < 0 || options.DemoTargets > maxDemoTargets:
		return fmt.Errorf("--demo-targets must be between 0 and %d", maxDemoTargets)
	case host != "" && net.ParseIP(host) == nil && len(validation.IsDNS1123Subdomain(strings.ToLower(host))) > 0:
		return fmt.Errorf("--external-hostname is %q: it must be a host name or an IP address, without a scheme or port", host)
	case options.HubPort < 0 || options.HubPort > math.MaxUint16:
		return fmt.Errorf("--hub-port is %d: it must be from 1 to 65535", options.HubPort)
	case options.KubeletIP != "" && (net.ParseIP(options.KubeletIP) == nil || net.ParseIP(options.KubeletIP).IsUnspecified()):
		return fmt.Errorf("--kubelet-advertise-address is %q: it must be one IP address, without a port", options.KubeletIP)
	case options.Secrets.Credentials != "" && len(options.ExternalEtcd.Servers) == 0:
		return errors.New("--credentials-secret needs --etcd-servers: a hub with its own etcd keeps its credentials beside it")
	case options.EtcdQuota != "" && len(options.ExternalEtcd.Servers) > 0:
		return errors.New("--etcd-quota does not go with --etcd-servers: an external etcd has its own")
	}
	if _, err := options.EtcdQuota.Bytes(); err != nil {
		return err
	}
	return validateEtcd(options.ExternalEtcd)
}

func validateEtcd(etcd localhub.ExternalEtcd) error {
	for _, server := range etcd.Servers {
		if u, err := url.Parse(server); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			return fmt.Errorf("--etcd-servers has %q: each must be a URL such as https://etcd.example.com:2379", server)
		}
	}
	switch {
	case len(etcd.Servers) == 0 && etcd.CAFile+etcd.CertFile+etcd.KeyFile != "":
		return errors.New("--etcd-cafile, --etcd-certfile and --etcd-keyfile need --etcd-servers")
	case (etcd.CertFile == "") != (etcd.KeyFile == ""):
		return errors.New("--etcd-certfile and --etcd-keyfile go together")
	}
	return nil
}

func printStarting(out io.Writer, folder standalone.Folder, inherited []string) {
	fmt.Fprintf(out, "Starting the hub in %s ...\n", folder)
	if len(inherited) > 0 {
		fmt.Fprintf(out, "Kept from the last start: %s\n", strings.Join(inherited, " "))
	}
}

func printReady(out io.Writer, folder standalone.Folder, hub *localhub.Cluster, targets []string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n  hub\t%s\n  kubeconfig\t%s\n  logs\t%s\n", hub.URL(), folder.AdminKubeconfig(), hub.Logs())
	for _, name := range targets {
		fmt.Fprintf(table, "  target %s\t%s\n", name, folder.TargetKubeconfig(name))
	}
	_ = table.Flush() // A strings.Builder takes everything.
	if len(targets) > 0 {
		text.WriteString("\nThe demo targets are real API servers, but their nodes and pods are simulated: no container runs.\n")
	}
	fmt.Fprintf(out, "%s\nThe hub is ready. Ctrl-C stops it.\n", text.String())
}
