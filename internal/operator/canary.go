package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=create,namespace=holdfast-system
// +kubebuilder:rbac:groups=apps,resources=deployments,resourceNames=holdfast-canary,verbs=delete,namespace=holdfast-system

const (
	// CanaryName is a Deployment of no replicas in the operator's namespace. Only a
	// hub that runs workload controllers ever gives it a status.
	CanaryName = "holdfast-canary"
	// canaryWait is how long a new canary is watched before the operator starts.
	// Controllers that are slower, or are started later, are caught by the monitor.
	canaryWait = 2 * time.Second
)

var errWorkloadControllers = refusal{errors.New("this hub runs workload controllers, so its Deployments would run both here and on a target. " +
	"Start with --hub-kind=cluster, or use a hub without them, such as `holdfast start` runs")}

// checkCanary returns the hub's present resource version, and whether the canary exists.
func (o *operator) checkCanary(ctx context.Context) (version string, exists bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, monitorTimeout)
	defer cancel()
	deployments := o.clientset.AppsV1().Deployments(o.Namespace)
	list, err := deployments.List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", CanaryName).String()})
	if err != nil {
		return "", false, err
	}
	if len(list.Items) > 0 && list.Items[0].Status.ObservedGeneration > 0 {
		// A canary that kept its status would get the hub refused even after its controllers are turned off.
		return "", true, errors.Join(errWorkloadControllers, client.IgnoreNotFound(deployments.Delete(ctx, CanaryName, metav1.DeleteOptions{})))
	}
	return list.ResourceVersion, len(list.Items) > 0, nil
}

// ensureCanary creates the canary if there is none, and returns errWorkloadControllers if it gets a status.
func (o *operator) ensureCanary(ctx context.Context) error {
	if _, exists, err := o.checkCanary(ctx); err != nil || exists {
		return err
	}
	if _, err := o.clientset.CoreV1().Namespaces().Get(ctx, o.Namespace, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		_, err = o.clientset.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: o.Namespace}}, metav1.CreateOptions{})
		if client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating the operator's namespace: %w", err)
		}
	}
	labels := map[string]string{"app.kubernetes.io/name": CanaryName}
	_, err := o.clientset.AppsV1().Deployments(o.Namespace).Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: CanaryName, Labels: labels, Annotations: map[string]string{
			"kubernetes.io/description": "Runs nothing. Holdfast stops if a controller ever gives it a status.",
		}},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(0)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "none", Image: "none"}}},
			},
		},
	}, metav1.CreateOptions{})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating Deployment %s/%s: %w", o.Namespace, CanaryName, err)
	}
	select {
	case <-ctx.Done():
	case <-time.After(canaryWait):
	}
	_, _, err = o.checkCanary(ctx)
	return err
}
