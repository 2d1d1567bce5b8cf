package runner

import (
	"context"
	"errors"
	"net"
	"net/url"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

// unvouchedError refuses a connection. It does not unwrap, since a 404 or a 403
// for the question must not pass for the answer to the request that was dialling.
type unvouchedError struct {
	// answered is the other cluster, and err why none answered.
	answered types.UID
	err      error
}

func (e *unvouchedError) Error() string {
	if e.err != nil {
		return "asking which cluster this is: " + describe(e.err)
	}
	return "another cluster answers at the target's address"
}

// probing is the key of a value that marks a probe's context.
type probing struct{}

// vouchingDialer hands out a connection only if its address still leads to the
// right cluster. A probe would notice a change too late: by then a watch has
// found the other cluster empty, and a lane has begun to fill it. Not even a
// probe's connection is exempt, since every request that waits for one takes it.
type vouchingDialer struct {
	// config has the plain dialer.
	config *rest.Config
	link   *link
	// patience bounds one check.
	patience func() (context.Context, context.CancelFunc)
	answer   shared[types.UID]
}

func (d *vouchingDialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.config.Dial(ctx, network, address)
	state := d.link.state()
	if err != nil || state.tied == "" {
		return conn, err // So far there are only probes.
	}
	var id types.UID
	if state.up() && ctx.Value(probing{}) == nil {
		id, err = d.answer.get(d.identifyAfresh)
	} else {
		// A probe has no time to queue, and a question that is lost in an outage must hold up no other.
		id, err = d.identifyAfresh()
	}
	if err == nil && id == state.tied {
		return conn, nil
	}
	if err == nil && id != state.answered {
		d.link.hear(id)
	}
	_ = conn.Close()
	if broken, ok := errors.AsType[*url.Error](err); ok {
		return nil, broken.Err // The request would have met the same, and a watch knows by it whether to resume.
	}
	return nil, &unvouchedError{id, err}
}

// identifyAfresh asks over a connection of its own, since one from the pool can be older than the change.
func (d *vouchingDialer) identifyAfresh() (types.UID, error) {
	dialer := connrotation.NewDialer(d.config.Dial)
	defer dialer.CloseAll()
	config := rest.CopyConfig(d.config)
	config.Dial = dialer.DialContext
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return "", err
	}
	ctx, cancel := d.patience()
	defer cancel()
	return identify(ctx, core)
}
