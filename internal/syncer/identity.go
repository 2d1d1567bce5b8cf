package syncer

import (
	"context"
	"errors"
	"net"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

var errOtherCluster = errors.New("another cluster answers at the target's address")

// vouchingDialer hands out a connection only if its address still leads to the
// right cluster. A probe would notice a change too late: by then a watch has
// found the other cluster empty, and a lane has begun to fill it.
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
	if err != nil || !state.up() {
		return conn, err // Nothing is written until a probe has been answered.
	}
	id, err := d.answer.get(d.identifyAfresh)
	if err == nil && id != state.tied {
		d.link.hear(id)
		err = errOtherCluster
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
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
