// Package endpoint asks an operator that a test has started for its metrics and probes.
package endpoint

import (
	"crypto/tls"
	"io"
	"net/http"
	"strings"
	"time"
)

const timeout = time.Minute

// Get returns an answer's status and body. An empty token sends none.
func Get(url, token string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	}
	// Without cert-manager the certificate signs itself, as the ServiceMonitor expects.
	client := http.Client{Timeout: timeout, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return response.Status + "\n" + string(body), err
}
