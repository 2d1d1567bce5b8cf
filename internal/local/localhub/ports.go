package localhub

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

const loopback = "127.0.0.1"

// Ports come from below the ranges that Linux and macOS give to outgoing
// connections, one of which could otherwise take a port while its server is down.
const firstPort, lastPort = 12000, 29999

// handedOut holds ports that this process has chosen and may not have bound yet.
var handedOut sync.Map

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() (string, error) {
	port, err := freePort()
	return address(loopback, port), err
}

func freePort() (int, error) {
	var err error
	for range 1000 {
		port := firstPort + rand.IntN(lastPort-firstPort+1)
		if _, taken := handedOut.LoadOrStore(port, true); taken {
			continue
		}
		// Other Holdfast processes choose ports in the same way. Holding the UDP port of the same number
		// reserves this one against them, even before its server has bound it and while that is down.
		var reservation net.PacketConn
		if reservation, err = net.ListenPacket("udp", address(loopback, port)); err != nil {
			continue
		}
		if err = tryListen(address(loopback, port)); err == nil {
			handedOut.Store(port, reservation)
			return port, nil
		}
		_ = reservation.Close()
	}
	return 0, fmt.Errorf("finding a free port: %w", err)
}

func tryListen(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}

func address(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// portFile keeps ports, by purpose, across restarts.
type portFile struct {
	path  string
	ports map[string]int
}

func readPorts(dir string) (*portFile, error) {
	path := filepath.Join(dir, "ports.json")
	f := &portFile{path: path, ports: map[string]int{}}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(content, &f.ports); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	for _, port := range f.ports {
		handedOut.LoadOrStore(port, true)
	}
	return f, nil
}

// claim returns the port kept for a purpose, or chooses and keeps one. It fails
// if the port cannot be bound on host, which a child would only say in its log.
func (f *portFile) claim(purpose, host string) (int, error) {
	if port, ok := f.ports[purpose]; ok {
		if err := tryListen(address(host, port)); err != nil {
			return 0, fmt.Errorf("port %d (%s) is not free: stop what uses it, or change it in %s: %w", port, purpose, f.path, err)
		}
		return port, nil
	}
	port, err := freePort()
	if err != nil {
		return 0, err
	}
	return port, f.keep(purpose, port)
}

// move keeps a port that the user chose, unless it cannot be had.
func (f *portFile) move(purpose, host string, port int) error {
	for other, kept := range f.ports {
		if kept == port && other != purpose {
			return fmt.Errorf("port %d is kept for %s: choose another, or change it in %s", port, other, f.path)
		}
	}
	if err := tryListen(address(host, port)); err != nil {
		return fmt.Errorf("port %d (%s) is not free: %w", port, purpose, err)
	}
	handedOut.LoadOrStore(port, true)
	return f.keep(purpose, port)
}

func (f *portFile) keep(purpose string, port int) error {
	f.ports[purpose] = port
	content, err := json.MarshalIndent(f.ports, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(f.path, append(content, '\n'))
}
