package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// undoTimeout is how long a command that has failed, or been interrupted, goes on trying to take its hash back.
const undoTimeout = 15 * time.Second

// agentEnrolment is an enrolment of a target whose agent dials the hub.
type agentEnrolment struct {
	*enrolment
	to       destination
	token    tokenChoice
	manifest enrol.Agent
	// before is the SyncTarget as connect last found it.
	before *v1alpha1.SyncTarget
}

func (e *enrolment) throughAgent(ctx context.Context) (*v1alpha1.SyncTarget, error) {
	to, err := openDestination(e.agent.output, e.stdout)
	if err != nil {
		return nil, fmt.Errorf("-o %s: %w", e.agent.output, err)
	}
	a := &agentEnrolment{enrolment: e, to: to, token: chooseToken(e.key(e.name), e.existing, enrol.Tokens(to.previous()), e.agent.rotate)}
	if err := a.prepare(ctx); err != nil {
		return nil, err
	}
	target, err := e.writeTarget(ctx, e.hub, e.out, a.connect)
	if err == nil {
		if err = to.deliver(); err != nil {
			err = fmt.Errorf("writing the manifest: %w", err)
		}
	}
	if err != nil {
		return nil, errors.Join(err, a.undo(ctx))
	}
	a.report(target)
	return target, nil
}

// prepare stages the manifest, for the SyncTarget that a rehearsal gives.
func (a *agentEnrolment) prepare(ctx context.Context) (err error) {
	m := &a.manifest
	if *m, err = a.agent.settings(a.existing); err != nil {
		return err
	}
	if m.Server, m.CA, err = a.readEndpoint(ctx); err != nil {
		return err
	}
	if m.Owner = (translate.Owner{HubID: a.tree.HubID(), Workspace: a.workspace.Spec.Path, Target: a.name}); m.Owner.HubID == "" {
		return errors.New("the hub has no id yet: check that its operator is running")
	}
	if from := a.movesFrom(); from != "" && a.token.token == "" {
		return fmt.Errorf("the agent's token is in namespace %s, and cannot follow it to %s: add --rotate-token", from, m.NamespaceName())
	}
	rehearsed, err := a.writeTarget(ctx, a.rehearsal, io.Discard, a.connect)
	if err != nil {
		return err
	}
	if m.Exported, err = a.exportedTo(ctx, rehearsed); err != nil {
		return err
	}
	m.Mirrored, m.Token, m.TokenHash = enrol.Mirrored(rehearsed), a.token.token, a.token.hash
	content, err := m.YAML()
	if err != nil {
		return err
	}
	if err := a.to.stage(content); err != nil {
		return fmt.Errorf("-o %s: %w", a.agent.output, err)
	}
	return nil
}

// movesFrom returns the namespace that an agent which may be running is to leave, or "".
func (a *agentEnrolment) movesFrom() string {
	from := cmp.Or(a.existing.Annotations[agentNamespaceAnnotation], a.manifest.Name())
	if a.existing.Status.ClusterID == "" || len(hashesOf(a.existing)) == 0 || from == a.manifest.NamespaceName() {
		return ""
	}
	return from
}

func (a *agentEnrolment) connect(target *v1alpha1.SyncTarget) error {
	if target.Spec.Connection.KubeconfigSecretRef != nil && !a.switchConnection {
		return errors.New("it has a kubeconfig, and would be out of reach until its agent runs; give --target-kubeconfig in place of -o, or add --switch-connection")
	}
	a.before = target.DeepCopy()
	for key, value := range a.agent.annotations {
		metav1.SetMetaDataAnnotation(&target.ObjectMeta, key, value)
	}
	return a.token.admit(target)
}

// undo takes a new token's hash off the hub. Even a write that failed may have put it there.
func (a *agentEnrolment) undo(ctx context.Context) error {
	if !a.token.minted {
		a.to.abandon()
		return nil
	}
	err := a.withdrawHash(context.WithoutCancel(ctx))
	if err == nil || apierrors.IsNotFound(err) {
		a.to.abandon()
		a.say("The new token was not written, and the hub does not admit it.")
		return nil
	}
	remedy := "run this again with --rotate-token"
	if file, ok := a.to.(*fileDestination); ok {
		remedy = fmt.Sprintf("move %s, which holds that token, to %s, and run this again", file.staged, file.path)
	}
	return fmt.Errorf("SyncTarget %s may have the hash of a new token, which could not be taken back (%w): %s", a.name, err, remedy)
}

// withdrawHash tries until a write or a read shows that the hash has gone.
func (a *agentEnrolment) withdrawHash(ctx context.Context) (err error) {
	// The last attempt's error says more than that the time is up.
	_ = wait.PollUntilContextTimeout(ctx, pollInterval, undoTimeout, true, func(ctx context.Context) (bool, error) {
		_, _, err = upsert(ctx, a.hub, a.key(a.name), func(target *v1alpha1.SyncTarget) error {
			if target.UID == "" {
				return apierrors.NewNotFound(v1alpha1.GroupVersion.WithResource("synctargets").GroupResource(), a.name)
			}
			a.token.withdraw(target, a.before)
			return nil
		})
		return err == nil || lasting(err), nil
	})
	return err
}

// report says what was written, and what is left for the user to do.
func (a *agentEnrolment) report(target *v1alpha1.SyncTarget) {
	m := a.manifest
	if target.Annotations[agentImageAnnotation] == "" {
		a.warn("the agent's image is %s, which no registry has. Load an image of that name onto the cluster's nodes, or give --syncer-image.", m.Image)
	}
	for _, token := range enrol.Tokens(a.to.previous()) {
		if other, _ := enrol.ParseToken(token); other != a.key(a.name) {
			a.warn("%s held the token of SyncTarget %s. If that was never applied, give that target a new one with --rotate-token.", a.agent.output, other)
		}
	}
	switch {
	case a.token.token == "":
		a.say("The token stays as it is. The hub has only its hash, so the manifest leaves out Secret %s/%s, which the cluster must have. "+
			"If it has not, or the hub's address or CA has changed, run this again with --rotate-token.", m.NamespaceName(), m.Name())
	case !a.token.minted:
		a.say("The token is the one that %s held.", a.agent.output)
	case a.token.replaces && len(target.Spec.Connection.AgentTokenHashes) > 1:
		a.say("The token is new. The old one works until an agent connects with this one.")
	}
	if ref := a.before.Spec.Connection.KubeconfigSecretRef; ref != nil {
		a.say("The target is out of reach until its agent connects, and expires in %s. Secret %s is no longer used, and stays.",
			target.HeartbeatTimeout()+target.GracePeriod(), ref.Name)
	}
	if from := a.movesFrom(); from != "" {
		a.say("The manifest takes the rights of the agent in namespace %s away. Delete its Deployment, Secret and ServiceAccount, all named %s.", from, m.Name())
	}
	if !isStream(a.agent.output) {
		a.say("Wrote the manifest, with image %s. On the target, run:\n  kubectl apply -f %s", m.Image, shellWord(a.agent.output))
	}
}
