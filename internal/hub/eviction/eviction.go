// Package eviction lets the webhook ask a target whether it would allow a Pod's eviction. Only the replica that runs
// the target can reach it, and that may be another. So the question is a ConfigMap in the operator's namespace,
// which every replica watches anyway, and the answer is written into it.
package eviction

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=create;delete,namespace=holdfast-system

const (
	namePrefix             = "holdfast-eviction-"
	questionKey, answerKey = "question", "answer"
	// Patience is how long a question stands. It is less than the time that the hub gives a webhook.
	Patience = 8 * time.Second
	poll     = 40 * time.Millisecond
)

// Question is about one Pod of the hub.
type Question struct {
	Target    v1alpha1.TargetReference `json:"target"`
	Namespace string                   `json:"namespace"`
	Name      string                   `json:"name"`
}

type answer struct {
	Refusal string `json:"refusal,omitempty"`
}

// Ask returns why the target refuses the eviction, or "" if it does not.
func Ask(ctx context.Context, live client.Client, operatorNamespace string, q Question) (refusal string, err error) {
	posted := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: operatorNamespace, GenerateName: namePrefix},
		Data:       map[string]string{questionKey: string(nested.Encode(q))},
	}
	if err := live.Create(ctx, posted); err != nil {
		return "", fmt.Errorf("asking target %s: %w", q.Target, err)
	}
	defer func() { err = cmp.Or(err, client.IgnoreNotFound(live.Delete(context.WithoutCancel(ctx), posted))) }()
	if wait.PollUntilContextTimeout(ctx, poll, Patience, false, func(ctx context.Context) (bool, error) {
		return live.Get(ctx, client.ObjectKeyFromObject(posted), posted) == nil && posted.Data[answerKey] != "", nil
	}) != nil {
		return fmt.Sprintf("it has not said within %s whether its disruption budgets allow that", Patience), nil
	}
	var a answer
	err = json.Unmarshal([]byte(posted.Data[answerKey]), &a)
	return a.Refusal, err
}

// Read returns the question in a ConfigMap of the operator's namespace, which may be nil, and whether that is still open.
func Read(configMap *translate.Object) (q Question, found, open bool) {
	if configMap == nil || !strings.HasPrefix(configMap.GetName(), namePrefix) {
		return q, false, false
	}
	found = json.Unmarshal([]byte(nested.At[string](configMap.Object, "data", questionKey)), &q) == nil
	return q, found, found && nested.At[string](configMap.Object, "data", answerKey) == ""
}

// Answer gives the asker the target's refusal, or with "" its consent.
func Answer(ctx context.Context, hub client.Writer, key client.ObjectKey, refusal string) error {
	asked := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	patch := client.MergeFrom(asked.DeepCopy())
	asked.Data = map[string]string{answerKey: string(nested.Encode(answer{refusal}))}
	return client.IgnoreNotFound(hub.Patch(ctx, asked, patch))
}
