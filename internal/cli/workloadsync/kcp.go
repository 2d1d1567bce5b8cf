package workloadsync

import (
	"fmt"
	"io"

	"github.com/spf13/pflag"
)

// kcpFlags are those of kcp's `workload sync` that mean nothing here, each with the reason. Scripts still pass them.
var kcpFlags = map[string]string{
	"kcp-namespace":                    "the agent has no ServiceAccount on the hub",
	"qps":                              "the operator paces its requests itself",
	"burst":                            "the operator paces its requests itself",
	"feature-gates":                    "the agent has none",
	"api-import-poll-interval":         "the operator follows a target's APIs as they change",
	"downstream-namespace-clean-delay": "see the operator's --withdraw-delay",
}

func addKCPFlags(flags *pflag.FlagSet) {
	for name, reason := range kcpFlags {
		flags.String(name, "", "No effect: "+reason)
		flags.Lookup(name).Hidden = true
	}
}

func warnOfKCPFlags(flags *pflag.FlagSet, warnings io.Writer) {
	flags.Visit(func(flag *pflag.Flag) {
		if reason, ignored := kcpFlags[flag.Name]; ignored {
			fmt.Fprintf(warnings, "Warning: --%s is kcp's, and has no effect: %s.\n", flag.Name, reason)
		}
	})
}
