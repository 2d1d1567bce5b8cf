package envtest_test

import (
	"context"
	"fmt"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// blank returns an empty object of o's kind.
func blank(o client.Object) client.Object {
	empty := reflect.New(reflect.TypeOf(o).Elem()).Interface().(client.Object)
	empty.GetObjectKind().SetGroupVersionKind(o.GetObjectKind().GroupVersionKind())
	return empty
}

// refresh replaces o with what is stored. Reading into o itself would keep fields that have been removed.
func refresh(ctx context.Context, c client.Client, o client.Object) error {
	stored := blank(o)
	if err := c.Get(ctx, client.ObjectKeyFromObject(o), stored); err != nil {
		return err
	}
	reflect.ValueOf(o).Elem().Set(reflect.ValueOf(stored).Elem())
	return nil
}

func (t *tenant) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: t.app, Name: name}
}

func (t *tenant) configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: t.meta(name), Data: map[string]string{"key": "first"}}
}

func (t *tenant) configMaps(n int) []client.Object {
	objects := make([]client.Object, n)
	for i := range objects {
		objects[i] = t.configMap(fmt.Sprintf("map-%03d", i))
	}
	return objects
}

func podTemplate(name string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"name": name}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "image:1"}}},
	}
}

func selectorOf(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"name": name}}
}

func (t *tenant) deployment(name string) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: t.meta(name), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(2)), Selector: selectorOf(name), Template: podTemplate(name),
	}}
}

func claimSpec() corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}
}

func (t *tenant) claim(name string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: t.meta(name), Spec: claimSpec()}
}

// statefulSet has one claim, which the target names "data-<name>-0".
func (t *tenant) statefulSet(name string) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: t.meta(name), Spec: appsv1.StatefulSetSpec{
		Replicas: new(int32(1)), Selector: selectorOf(name), Template: podTemplate(name),
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: claimSpec()}},
	}}
}

func (t *tenant) job(name string) *batchv1.Job {
	template := podTemplate(name)
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.Job{ObjectMeta: t.meta(name), Spec: batchv1.JobSpec{Template: template}}
}

// endlessJob runs until its pod loses envtest.SimulateLabel.
func (t *tenant) endlessJob(name string) *batchv1.Job {
	job := t.job(name)
	job.Spec.Template.Labels[envtest.SimulateLabel] = envtest.SimulateRunning
	return job
}

func (t *tenant) cronJob(name string) *batchv1.CronJob {
	return &batchv1.CronJob{ObjectMeta: t.meta(name), Spec: batchv1.CronJobSpec{
		Schedule: "0 0 29 2 *", JobTemplate: batchv1.JobTemplateSpec{Spec: t.job(name).Spec},
	}}
}

func (t *tenant) service(name string) *corev1.Service {
	return &corev1.Service{ObjectMeta: t.meta(name), Spec: corev1.ServiceSpec{
		Selector: selectorOf(name).MatchLabels, Ports: []corev1.ServicePort{{Name: "http", Port: 80}},
	}}
}

func annotated[T client.Object](o T, key, value string) T {
	annotations := o.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	o.SetAnnotations(annotations)
	return o
}
