package servers

import (
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/operator"
)

// maxVerbosity is the highest level at which client-go does not log the bodies of requests, which may hold Secrets.
const maxVerbosity = 7

// operatorFlags are the flags that `operator` and `start` share.
type operatorFlags struct {
	options   operator.Options
	verbosity int
}

// add binds the flags. The values that options has for --hub-kind and --leader-elect become their defaults.
func (f *operatorFlags) add(flags *pflag.FlagSet) {
	o := &f.options
	o.Namespace = operator.DefaultNamespace
	flags.StringVar((*string)(&o.HubKind), "hub-kind", string(o.HubKind),
		"What the hub is: cluster, or control-plane if it has no workload controllers. Empty takes the recorded kind, or detects it")
	flags.StringVar(&o.HubID, "hub-id", "", "Id that a rebuilt hub had before, so that it knows its copies on the targets")
	flags.DurationVar(&o.WithdrawDelay, "withdraw-delay", operator.DefaultWithdrawDelay, "How long copies stay after their Placement lets go of them")
	flags.BoolVar(&o.LeaderElect, "leader-elect", o.LeaderElect, "Run as one of several replicas, which share the targets and elect a leader; false says that this is the only one")
	o.Metrics.AddFlags(flags)
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", "", "Host and port on which to serve /healthz and /readyz (default: none)")
	o.InCluster.AddFlags(flags)
	flags.StringVar(&o.PprofAddress, "pprof-bind-address", "", "Host and port on which to serve Go's profiles, without authentication (default: none)")
	o.Upsync.AddFlags(flags)
	flags.IntVarP(&f.verbosity, "v", "v", 0, "Highest level that is logged, up to 7")
}

func (f *operatorFlags) validate() error {
	switch {
	case f.options.HubKind != "" && !f.options.HubKind.Known():
		return fmt.Errorf("--hub-kind is %q: it must be %s or %s", f.options.HubKind, workspace.ControlPlaneHub, workspace.ClusterHub)
	case f.options.WithdrawDelay < 0:
		return errors.New("--withdraw-delay must not be negative")
	case f.verbosity < 0:
		return errors.New("-v must not be negative")
	}
	return errors.Join(f.options.Kubelet.Validate(), f.options.InCluster.Validate(), f.options.Upsync.Validate(), f.options.Agents.Validate(), f.options.Metrics.Validate())
}

func (f *operatorFlags) logTo(w io.Writer) logr.Logger { return newLogger(w, f.verbosity) }

// newLogger returns a logger that writes to w, and sends the libraries' logs there too.
func newLogger(w io.Writer, verbosity int) logr.Logger {
	logger := logr.FromSlogHandler(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.Level(-min(verbosity, maxVerbosity))}))
	if verbosity > maxVerbosity {
		logger.Info("Higher levels would log the data of Secrets, and are left out", "v", maxVerbosity)
	}
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return logger
}

// NewOperatorCommand returns `operator`, which logs the version once it is ready.
func NewOperatorCommand(version string) *cobra.Command {
	flags := operatorFlags{options: operator.Options{LeaderElect: true}}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	var overrides clientcmd.ConfigOverrides
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Run the operator against an existing hub",
		Long: `Run the operator against an existing hub, which must have the manifests of
config/crd and config/rbac. With no kubeconfig, it uses the in-cluster configuration.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.validate(); err != nil {
				return err
			}
			logger := flags.logTo(cmd.ErrOrStderr())
			hub, err := session.LoadConfig(clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &overrides))
			if err != nil {
				return err
			}
			flags.options.OnReady = func() { logger.Info("The operator is ready", "version", version) }
			return operator.Run(logr.NewContext(cmd.Context(), logger), hub, flags.options)
		},
	}
	cmd.Flags().StringVar(&rules.ExplicitPath, "kubeconfig", "", "Path of the hub's kubeconfig")
	cmd.Flags().StringVar(&overrides.CurrentContext, "context", "", "Context of the kubeconfig to use")
	flags.add(cmd.Flags())
	flags.options.Webhooks.AddFlags(cmd.Flags())
	flags.options.Kubelet.AddFlags(cmd.Flags())
	flags.options.Agents.AddFlags(cmd.Flags())
	return cmd
}
