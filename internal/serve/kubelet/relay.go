package kubelet

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/engine/runner"
)

// maxErrorBody bounds what is read of a target's error.
const maxErrorBody = 4 << 10

// upgradeHeaders are the only headers that are forwarded, in either direction. The hub passes a user's
// headers on, and those for impersonation would act under the operator's credentials.
var upgradeHeaders = []string{
	"Connection", "Upgrade", "X-Stream-Protocol-Version",
	"Sec-Websocket-Key", "Sec-Websocket-Accept", "Sec-Websocket-Version", "Sec-Websocket-Protocol", "Sec-Websocket-Extensions",
}

// discardLog drops what the proxy logs whenever one side ends a stream.
var discardLog = log.New(io.Discard, "", 0)

// relay makes the request of the target, and copies bytes until either side ends.
// It returns an error only while nothing has been written to w.
func relay(w http.ResponseWriter, r *http.Request, op operation, route runner.PodRoute) (failure error) {
	proxy := &httputil.ReverseProxy{
		Transport:     route.Transport,
		FlushInterval: -1,
		ErrorLog:      discardLog,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL = route.URL.JoinPath(op.subresource)
			p.Out.URL.RawQuery = op.query(r.URL.Query(), r.PathValue("container")).Encode()
			p.Out.Host, p.Out.Body, p.Out.ContentLength, p.Out.TransferEncoding = "", nil, 0, nil
			p.Out.Header = op.forwardedHeaders(p.Out.Header)
		},
		ModifyResponse: func(answer *http.Response) error {
			if err := op.checkResponse(answer); err != nil {
				return err
			}
			answer.Header, answer.Trailer = op.forwardedHeaders(answer.Header), nil
			if !op.interactive {
				answer.Header.Set("Content-Type", "text/plain")
			}
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			failure = fmt.Errorf("target %s: %w", route.Target, err)
		},
	}
	proxy.ServeHTTP(w, r)
	return failure
}

func (o operation) forwardedHeaders(all http.Header) http.Header {
	kept := http.Header{}
	for _, name := range upgradeHeaders {
		if values := all.Values(name); o.interactive && len(values) > 0 {
			kept[name] = values
		}
	}
	return kept
}

// checkResponse lets only success through. A redirect would send the hub, with its certificate, where
// the target likes, and a 401 would tell the hub's user that their own login had failed.
func (o operation) checkResponse(answer *http.Response) error {
	code := answer.StatusCode
	switch {
	case o.interactive && code == http.StatusSwitchingProtocols, !o.interactive && code == http.StatusOK:
		return nil
	case code >= http.StatusMultipleChoices && code < http.StatusBadRequest:
		return fmt.Errorf("it answered with a redirect (%d), which is never followed", code)
	case code < http.StatusBadRequest:
		return fmt.Errorf("it answered with the unexpected status %d", code)
	}
	body, _ := io.ReadAll(io.LimitReader(answer.Body, maxErrorBody)) // What has arrived will do.
	status := metav1.Status{}
	if json.Unmarshal(body, &status) != nil || status.Message == "" {
		status.Message = fmt.Sprintf("status %d: %q", code, body)
	}
	switch code {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity:
		return refuse(http.StatusBadRequest, "%s", status.Message)
	case http.StatusForbidden:
		return refuse(http.StatusForbidden, "%s", status.Message)
	}
	return refuse(http.StatusInternalServerError, "%s", status.Message)
}
