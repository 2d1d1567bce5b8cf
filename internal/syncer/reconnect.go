package syncer

import "sigs.k8s.io/controller-runtime/pkg/client"

// ProbeNow tells a target's runner, if it has one, that the way to the target has changed.
func (p *Pool) ProbeNow(key client.ObjectKey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.runners[key]; r != nil {
		r.link.probeNow()
	}
}
