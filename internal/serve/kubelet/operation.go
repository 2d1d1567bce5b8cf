package kubelet

import (
	"maps"
	"net/url"

	corev1 "k8s.io/api/core/v1"
)

// operation is one of a kubelet's requests, and the request to an API server that does the same.
type operation struct {
	// pattern is the kubelet's path.
	pattern string
	// subresource is the subresource of the Pod that does the same.
	subresource string
	// parameters maps the kubelet's names to the API's. No others are passed on.
	parameters map[string]string
	// interactive operations upgrade their connection.
	interactive bool
}

var streams = map[string]string{
	corev1.ExecStdinParam: "stdin", corev1.ExecStdoutParam: "stdout", corev1.ExecStderrParam: "stderr", corev1.ExecTTYParam: "tty",
}

var operations = []operation{
	{"/containerLogs/{namespace}/{pod}/{container}", "log",
		withUnchanged(nil, "follow", "previous", "timestamps", "sinceSeconds", "sinceTime", "tailLines", "limitBytes", "stream"), false},
	{"/exec/{namespace}/{pod}/{container}", "exec", withUnchanged(streams, corev1.ExecCommandParam), true},
	{"/attach/{namespace}/{pod}/{container}", "attach", streams, true},
	{"/portForward/{namespace}/{pod}", "portforward", map[string]string{corev1.PortHeader: "ports"}, true},
}

// withUnchanged returns a copy of renamed that also maps each of names to itself.
func withUnchanged(renamed map[string]string, names ...string) map[string]string {
	parameters := map[string]string{}
	maps.Copy(parameters, renamed)
	for _, name := range names {
		parameters[name] = name
	}
	return parameters
}

// verb is what a caller must be allowed on nodes/proxy. It does not follow the
// request's method, because a WebSocket starts a command with a GET.
func (o operation) verb() string {
	if o.interactive {
		return "create"
	}
	return "get"
}

// query turns the kubelet's parameters into the API's.
func (o operation) query(kubelets url.Values, container string) url.Values {
	query := url.Values{}
	for name, values := range kubelets {
		if renamed, known := o.parameters[name]; known {
			query[renamed] = values
		}
	}
	if container != "" {
		query.Set("container", container)
	}
	return query
}
