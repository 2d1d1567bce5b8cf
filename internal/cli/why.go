package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/diagnosis"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/resourcename"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// exitCode ends the process with a code, after a command has said all that there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// verdictCodes leaves 1 to a failure of the command itself.
var verdictCodes = map[diagnosis.Verdict]error{diagnosis.Blocked: exitCode(2), diagnosis.Waiting: exitCode(3), diagnosis.Unknown: exitCode(4)}

func newWhyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why KIND/NAME",
		Short: "Say where an object runs, or why it does not and what to run",
		Long: `Follow an object from its workspace to its copy, and end with the cause and what
to run. It reads only the hub, and changes nothing.

The exit code is 0 if all is well, 2 if something stops the object, 3 if it is on
its way, 4 if what you may read does not tell, and 1 if the command itself failed.`,
		Example: "  holdfast why deploy/web -n shop\n  holdfast why pod web-0",
	}
	connection := addConnectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, name, err := parseSubject(args)
		if err != nil {
			return err
		}
		hub, err := connection.client(cmd)
		if err != nil {
			return err
		}
		inquiry := &inquiry{survey: survey{hub: hub}}
		if inquiry.Object, inquiry.Resource, err = connection.fetch(cmd.Context(), kind, name); err != nil {
			return err
		}
		if err := inquiry.read(cmd.Context()); err != nil {
			return err
		}
		report, out := diagnosis.Diagnose(inquiry.Snapshot), cmd.OutOrStdout()
		if _, err := io.WriteString(out, report.Text(screenOf(out).style, strings.TrimPrefix(connection.kubectl(), "kubectl"))); err != nil {
			return err
		}
		return verdictCodes[report.Verdict]
	}
	return cmd
}

func parseSubject(args []string) (kind, name string, err error) {
	parts := strings.Split(strings.Join(args, "/"), "/")
	if len(parts) != 2 || parts[0] == "" || parts[1] == "" {
		return "", "", errors.New("name one object, as KIND/NAME or KIND NAME, such as deploy/web")
	}
	return parts[0], parts[1], nil
}

// fetch reads the object that a kind, as kubectl takes it, and a name mean.
func (c connection) fetch(ctx context.Context, kind, name string) (o *unstructured.Unstructured, resource v1alpha1.GroupResource, err error) {
	loader := c.flags.ToRawKubeConfigLoader()
	config, err := restConfig(loader)
	if err != nil {
		return nil, resource, err
	}
	config.WarningHandler = rest.NoWarnings{}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, resource, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	apis, err := discover(ctx, config)
	if err != nil {
		return nil, resource, fmt.Errorf("reading the hub's APIs: %w", err)
	}
	served, err := apis.Find(kind)
	if err != nil {
		return nil, resource, err
	}
	if !served.Namespaced {
		namespace = ""
	}
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, resource, err
	}
	resource = v1alpha1.GroupResource(served.GroupResource())
	o, err = objects.Resource(served.GroupVersionResource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		err = errMissing(ctx, config, served, namespace, name)
	}
	return o, resource, err
}

// errMissing names what was probably meant, as far as the user may list it.
func errMissing(ctx context.Context, config *rest.Config, served resourcename.Served, namespace, name string) error {
	message := fmt.Sprintf("the hub has no %s %q", served.GroupResource(), name)
	if namespace != "" {
		message += " in namespace " + namespace
	}
	var near, elsewhere []string
	for _, o := range namesOf(ctx, config, served.GroupVersionResource, namespace, metav1.ListOptions{}) {
		if workspace.Resembles(name, o.Name) || strings.HasPrefix(o.Name, name+"-") {
			near = append(near, o.Name)
		}
	}
	for _, o := range namesOf(ctx, config, served.GroupVersionResource, metav1.NamespaceAll, metav1.ListOptions{FieldSelector: "metadata.name=" + name}) {
		elsewhere = append(elsewhere, o.Namespace)
	}
	if len(near) > 0 {
		message += fmt.Sprintf(" (did you mean %s?)", display.Some(near))
	}
	if len(elsewhere) > 0 {
		message += fmt.Sprintf("; there is one in %s, which --namespace chooses", display.Some(elsewhere))
	}
	return errors.New(message)
}

// namesOf serves a hint, so a failure only leaves that out.
func namesOf(ctx context.Context, config *rest.Config, resource schema.GroupVersionResource, namespace string, options metav1.ListOptions) []metav1.PartialObjectMetadata {
	names, err := metadata.NewForConfig(config)
	if err != nil {
		return nil
	}
	list, err := names.Resource(resource).Namespace(namespace).List(ctx, options)
	if err != nil {
		return nil
	}
	return list.Items
}
