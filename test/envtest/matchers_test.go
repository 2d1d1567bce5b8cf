package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func containing(texts ...string) types.GomegaMatcher {
	matchers := make([]types.GomegaMatcher, len(texts))
	for i, text := range texts {
		matchers[i] = ContainSubstring(text)
	}
	return And(matchers...)
}

// haveCondition matches an object whose condition has that reason, and a message with all the texts.
func haveCondition(name, reason string, texts ...string) types.GomegaMatcher {
	return HaveField("Status.Conditions", ContainElement(And(
		HaveField("Type", BeEquivalentTo(name)), HaveField("Reason", reason), HaveField("Message", containing(texts...)))))
}

// haveTrue matches an object, of any kind, whose condition is True.
func haveTrue(name string) types.GomegaMatcher {
	return HaveField("Status.Conditions", ContainElement(And(
		HaveField("Type", BeEquivalentTo(name)), HaveField("Status", BeEquivalentTo(metav1.ConditionTrue)))))
}

func beReady() types.GomegaMatcher { return haveTrue(v1alpha1.ConditionReady) }

func beUnready(reason string, texts ...string) types.GomegaMatcher {
	return And(Not(beReady()), haveCondition(v1alpha1.ConditionReady, reason, texts...))
}

func haveHeartbeat(state v1alpha1.HeartbeatState) types.GomegaMatcher {
	return HaveField("HeartbeatState()", state)
}

func haveState(state v1alpha1.AssignmentState) types.GomegaMatcher {
	return HaveField("Status.State", state)
}

// haveAvailable matches an Assignment that is available with n synced originals.
func haveAvailable(n int) types.GomegaMatcher {
	return And(haveState(v1alpha1.AssignmentAvailable), HaveField("Status.Synced", BeEquivalentTo(n)))
}

func haveFailure(name string, texts ...string) types.GomegaMatcher {
	return HaveField("Status.Failures", ContainElement(And(HaveField("Name", name), HaveField("Message", containing(texts...)))))
}

func haveOrphans(n int) types.GomegaMatcher {
	return HaveField("Status.Orphans.Count", BeEquivalentTo(n))
}

func beOrphan(reason string) types.GomegaMatcher {
	return HaveField("GetAnnotations()", HaveKeyWithValue(v1alpha1.OrphanAnnotation, reason))
}

func beManaged() types.GomegaMatcher {
	return HaveField("GetAnnotations()", And(HaveKey(v1alpha1.OriginAnnotation), Not(HaveKey(v1alpha1.OrphanAnnotation))))
}

func beHeld() types.GomegaMatcher {
	return HaveField("GetFinalizers()", ContainElement(v1alpha1.SyncFinalizer))
}

func haveData(value string) types.GomegaMatcher {
	return HaveField("Data", HaveKeyWithValue("key", value))
}

// exists turns a poll of an object into a poll of whether there is one. Any other error still fails it.
func exists(poll func() (client.Object, error)) func() (bool, error) {
	return func() (bool, error) {
		_, err := poll()
		if apierrors.IsNotFound(err) {
			return false, nil
		}
		return err == nil, err
	}
}

// present waits until a poll succeeds, and returns what it found.
func present[T any](poll func() (T, error)) (found T) {
	GinkgoHelper()
	Eventually(func() (err error) {
		found, err = poll()
		return err
	}).Should(Succeed())
	return found
}
