// Command controller does what a pipeline engine does, with plain client-go and
// no knowledge of Holdfast. It ends at its first error, which the suite would see.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	authenticationv1client "k8s.io/client-go/kubernetes/typed/authentication/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

var (
	image     = flag.String("image", "", "Image, with a shell, for the tasks")
	otherHost = flag.String("other-host", "", "Address of an API server to try the token on")
	otherCA   = flag.String("other-ca", "", "That server's authority, in PEM")
)

func main() {
	flag.Parse()
	log.Fatal(run(context.Background()))
}

// run runs one task with its first token, and another with its second.
func run(ctx context.Context) error {
	config, err := rest.InClusterConfig()
	if err != nil {
		return err
	}
	namespace, err := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	if err != nil {
		return err
	}
	// One transport for both clients, so that the token that is reviewed is the one in use.
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	core, err := corev1client.NewForConfigAndClient(config, transport)
	if err != nil {
		return err
	}
	authentication, err := authenticationv1client.NewForConfigAndClient(config, transport)
	if err != nil {
		return err
	}

	var token []string
	for tasks := 0; ; time.Sleep(time.Second) {
		review, err := authentication.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		self := review.Status.UserInfo
		current := self.Extra["authentication.kubernetes.io/credential-id"]
		switch {
		case tasks == 0:
			log.Printf("I am %s", self.Username)
			log.Printf("the other cluster answers: %s", tryElsewhere(ctx, config))
		case tasks == 1 && !slices.Equal(token, current):
			log.Print("the hub sees a new token")
		default:
			continue
		}
		token, tasks = current, tasks+1
		if err := runTask(ctx, core.Pods(string(namespace)), tasks); err != nil {
			return err
		}
	}
}

// tryElsewhere returns how the other API server takes this pod's token.
func tryElsewhere(ctx context.Context, own *rest.Config) string {
	other, err := corev1client.NewForConfig(&rest.Config{
		Host: "https://" + net.JoinHostPort(*otherHost, "443"), BearerToken: own.BearerToken,
		TLSClientConfig: rest.TLSClientConfig{CAData: []byte(*otherCA)},
	})
	if err == nil {
		_, err = other.Namespaces().List(ctx, metav1.ListOptions{})
	}
	if reason := apierrors.ReasonForError(err); reason != "" {
		return string(reason)
	}
	return fmt.Sprint(err)
}

func runTask(ctx context.Context, pods corev1client.PodInterface, n int) error {
	pod, err := pods.Create(ctx, task(fmt.Sprintf("task-%d", n)), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	changes, err := pods.Watch(ctx, metav1.SingleObject(pod.ObjectMeta))
	if err != nil {
		return err
	}
	defer changes.Stop()
	for change := range changes.ResultChan() {
		pod, ok := change.Object.(*corev1.Pod)
		switch {
		case !ok:
			return apierrors.FromObject(change.Object)
		case pod.Status.Phase == corev1.PodFailed:
			return fmt.Errorf("%s failed: %s", pod.Name, pod.Status.Message)
		case pod.Status.Phase == corev1.PodRunning && pod.Annotations["order"] == "":
			order := fmt.Appendf(nil, `{"metadata":{"annotations":{"order":"go-%d"}}}`, n)
			if _, err := pods.Patch(ctx, pod.Name, types.MergePatchType, order, metav1.PatchOptions{}); err != nil {
				return err
			}
		case pod.Status.Phase == corev1.PodSucceeded:
			text, err := pods.GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
			log.Printf("%s succeeded, and logged: %q", pod.Name, strings.TrimSpace(string(text)))
			return err
		}
	}
	return fmt.Errorf("the watch of %s ended early", pod.Name)
}

// task waits for an annotation, which it reads through the downward API.
func task(name string) *corev1.Pod {
	file := func(path, field string) corev1.DownwardAPIVolumeFile {
		return corev1.DownwardAPIVolumeFile{Path: path, FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}
	}
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{
			Name: "step", Image: *image,
			Command:      []string{"sh", "-c", "until [ -s /pod/order ]; do sleep 1; done; echo `cat /pod/namespace` was told `cat /pod/order`"},
			VolumeMounts: []corev1.VolumeMount{{Name: "pod", MountPath: "/pod"}},
		}},
		Volumes: []corev1.Volume{{Name: "pod", VolumeSource: corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{
			Items: []corev1.DownwardAPIVolumeFile{file("order", "metadata.annotations['order']"), file("namespace", "metadata.namespace")},
		}}}},
	}}
}
