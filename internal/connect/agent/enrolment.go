package agent

import (
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

// Enrolment says where an agent finds the hub's address, its CA and the token.
// The files may change while it runs.
type Enrolment struct {
	// Server, if set, is used in place of what ServerFile holds.
	Server                        string
	ServerFile, CAFile, TokenFile string
}

// credentials are an Enrolment's contents at one time.
type credentials struct{ server, ca, token string }

func (e Enrolment) read() (c credentials, err error) {
	if c.server = e.Server; c.server == "" {
		if c.server, err = readFile(e.ServerFile); err != nil {
			return c, fmt.Errorf("reading the hub's address, as there is no --server: %w", err)
		}
	}
	if c.ca, err = readFile(e.CAFile); err != nil {
		return c, fmt.Errorf("reading the hub's CA (--ca-file): %w", err)
	}
	if c.token, err = readFile(e.TokenFile); err != nil {
		return c, fmt.Errorf("reading the token (--token-file): %w", err)
	}
	if strings.ContainsFunc(c.token, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return c, fmt.Errorf("%s (--token-file) must hold one token, and nothing else", e.TokenFile)
	}
	return c, nil
}

func readFile(path string) (string, error) {
	content, err := os.ReadFile(path)
	text := strings.TrimSpace(string(content))
	if err == nil && text == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	return text, err
}

func (c credentials) endpoint() (tunnel.Endpoint, error) {
	address, err := tunnel.ParseURL(c.server)
	if err != nil {
		return tunnel.Endpoint{}, fmt.Errorf("the hub's address (--server): %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(c.ca)) {
		return tunnel.Endpoint{}, errors.New("the hub's CA (--ca-file) holds no certificate in PEM")
	}
	return tunnel.Endpoint{URL: address, Roots: roots}, nil
}
