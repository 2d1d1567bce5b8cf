package tunnel

import (
	"io"
	"net"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
)

func newGuest(t *testing.T, l *lobby, address string) (g *guest, peer net.Conn) {
	conn, peer := net.Pipe()
	g = &guest{Conn: conn, lobby: l, address: address}
	t.Cleanup(func() { _ = g.Close() })
	return g, peer
}

func TestAFullLobbyDropsTheOldestOfTheBusiestAddress(t *testing.T) {
	for name, test := range map[string]struct {
		address func(int) string
		dropped int
	}{
		"one address has the most": {func(i int) string { return strconv.Itoa(min(i, 5)) }, 5},
		"each has one":             {strconv.Itoa, 0},
	} {
		t.Run(name, func(t *testing.T) {
			g, l := NewWithT(t), newLobby(nil)
			guests := make([]*guest, lobbySize)
			for i := range guests {
				guests[i], _ = newGuest(t, l, test.address(i))
				g.Expect(l.enter(guests[i])).To(BeNil())
			}
			newcomer, _ := newGuest(t, l, "new")
			dropped := l.enter(newcomer) == guests[test.dropped]
			g.Expect(dropped).To(BeTrue())
			for _, leaving := range append(guests, newcomer) {
				leaving.admit()
			}
			g.Expect(l.waiting).To(BeEmpty())
		})
	}
}

func TestAGuestMaySendOnlySoMuchUntilItIsAdmitted(t *testing.T) {
	g := NewWithT(t)
	visitor, peer := newGuest(t, newLobby(nil), "")
	go func() { _, _ = peer.Write(make([]byte, 4*maxHandshakeBytes)); _ = peer.Close() }()
	_, err := io.Copy(io.Discard, visitor)
	g.Expect(err).To(MatchError(errHandshakeTooBig))
	visitor.admit()
	g.Expect(io.Copy(io.Discard, visitor)).To(BeNumerically(">", maxHandshakeBytes))
}
