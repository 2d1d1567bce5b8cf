package tunnel

import (
	"io"
	"net"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
)

func newConn(t *testing.T, l *limitedListener, address string) (c *limitedConn, peer net.Conn) {
	conn, peer := net.Pipe()
	c = &limitedConn{Conn: conn, listener: l, address: address}
	t.Cleanup(func() { _ = c.Close() })
	return c, peer
}

func TestAFullListenerDropsTheOldestOfTheBusiestAddress(t *testing.T) {
	for name, test := range map[string]struct {
		address func(int) string
		dropped int
	}{
		"one address has the most": {func(i int) string { return strconv.Itoa(min(i, 5)) }, 5},
		"each has one":             {strconv.Itoa, 0},
	} {
		t.Run(name, func(t *testing.T) {
			g, l := NewWithT(t), newLimitedListener(nil)
			conns := make([]*limitedConn, maxPending)
			for i := range conns {
				conns[i], _ = newConn(t, l, test.address(i))
				g.Expect(l.enter(conns[i])).To(BeNil())
			}
			newcomer, _ := newConn(t, l, "new")
			dropped := l.enter(newcomer) == conns[test.dropped]
			g.Expect(dropped).To(BeTrue())
			for _, leaving := range append(conns, newcomer) {
				leaving.admit()
			}
			g.Expect(l.waiting).To(BeEmpty())
		})
	}
}

func TestAConnectionMaySendOnlySoMuchUntilItIsAdmitted(t *testing.T) {
	g := NewWithT(t)
	conn, peer := newConn(t, newLimitedListener(nil), "")
	go func() { _, _ = peer.Write(make([]byte, 4*maxHandshakeBytes)); _ = peer.Close() }()
	_, err := io.Copy(io.Discard, conn)
	g.Expect(err).To(MatchError(errHandshakeTooBig))
	conn.admit()
	g.Expect(io.Copy(io.Discard, conn)).To(BeNumerically(">", maxHandshakeBytes))
}
