package runner

// Credentials is what a runner is told of whatever it acts as on its target, of
// which it otherwise knows nothing.
type Credentials struct {
	// Renew, Grant and Redirect are sentences that say what to do if the target does not
	// accept the credentials, refuses them a verb, or is not the cluster that was meant.
	Renew, Grant, Redirect string
}

func (r *Runner) credentials() Credentials { return r.settings.Load().Credentials }
