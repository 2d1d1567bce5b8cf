package localhub

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// askEtcd calls a method through etcd's HTTP gateway.
func (c *Cluster) askEtcd(ctx context.Context, path string, arguments any, read func(io.Reader) error) error {
	body, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcdURL()+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	client := http.Client{Transport: &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: c.etcdCA.pool(), Certificates: []tls.Certificate{c.etcd}},
		DisableKeepAlives: true,
	}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		var failure struct{ Message string }
		_ = json.NewDecoder(response.Body).Decode(&failure) // The status says enough without it.
		return fmt.Errorf("etcd answered %s to %s: %s", response.Status, path, failure.Message)
	}
	return read(response.Body)
}

func ignoreAnswer(io.Reader) error { return nil }

func decodeAnswer(into any) func(io.Reader) error {
	return func(body io.Reader) error { return json.NewDecoder(body).Decode(into) }
}

func (c *Cluster) etcdStatus(ctx context.Context) (etcdStatus, error) {
	var answer struct {
		Header struct {
			Revision int64 `json:"revision,string"`
		} `json:"header"`
		Size   int64    `json:"dbSize,string"`
		InUse  int64    `json:"dbSizeInUse,string"`
		Errors []string `json:"errors"`
	}
	if err := c.askEtcd(ctx, "/v3/maintenance/status", struct{}{}, decodeAnswer(&answer)); err != nil {
		return etcdStatus{}, err
	}
	return etcdStatus{
		revision: answer.Header.Revision, size: answer.Size, inUse: answer.InUse,
		alarmed: slices.ContainsFunc(answer.Errors, func(e string) bool { return strings.Contains(e, noSpace) }),
	}, nil
}

// compactEtcd drops the history before revision, and waits until it is gone.
func (c *Cluster) compactEtcd(ctx context.Context, revision int64) error {
	err := c.askEtcd(ctx, "/v3/kv/compaction", struct {
		Revision int64 `json:"revision,string"`
		Physical bool  `json:"physical"`
	}{revision, true}, ignoreAnswer)
	if err != nil && strings.Contains(err.Error(), "required revision has been compacted") {
		return nil
	}
	return err
}

func (c *Cluster) defragmentEtcd(ctx context.Context) error {
	return c.askEtcd(ctx, "/v3/maintenance/defragment", struct{}{}, ignoreAnswer)
}

const noSpace = "NOSPACE"

type etcdAlarm struct {
	Action string `json:"action,omitempty"`
	Member string `json:"memberID,omitempty"`
	Alarm  string `json:"alarm,omitempty"`
}

// disarmEtcd clears the alarm for lack of space. One for corruption stays.
func (c *Cluster) disarmEtcd(ctx context.Context) error {
	const path = "/v3/maintenance/alarm"
	var answer struct{ Alarms []etcdAlarm }
	if err := c.askEtcd(ctx, path, etcdAlarm{Action: "GET"}, decodeAnswer(&answer)); err != nil {
		return err
	}
	for _, alarm := range answer.Alarms {
		if alarm.Alarm != noSpace {
			continue
		}
		alarm.Action = "DEACTIVATE"
		if err := c.askEtcd(ctx, path, alarm, ignoreAnswer); err != nil {
			return err
		}
	}
	return nil
}
