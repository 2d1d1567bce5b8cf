// Package kubeconfig turns a Secret that a user wrote into a client
// configuration that is safe to use inside the operator.
//
// Its errors end up in conditions, events and admission responses, whose
// readers may not be allowed to read the Secret. So they never quote its data,
// and never wrap an error of the parser or of clientcmd, which do.
package kubeconfig

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// maxListedKeys keeps an error short enough for a condition's message.
const maxListedKeys = 10

// FromSecret returns the client configuration of the kubeconfig under key. An
// empty key means "kubeconfig", else "value", which is Cluster API's. It reads
// no file, runs no program and opens no connection, and refuses a kubeconfig
// that would make a client do the first two, or use a proxy, or whose server is out of reach.
// A server's name is checked whenever a client connects.
func FromSecret(secret *corev1.Secret, key string, reach Reach) (*rest.Config, error) {
	key, err := findKey(secret, key)
	if err != nil {
		return nil, fmt.Errorf("the Secret %q has %w", secret.Name, err)
	}
	config, server, err := reach.clientConfig(secret.Data[key])
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig in key %q of Secret %q is refused: %w", key, secret.Name, err)
	}
	reach.confine(config, server)
	return config, nil
}

func findKey(secret *corev1.Secret, key string) (string, error) {
	wanted := []string{key}
	if key == "" {
		wanted = []string{"kubeconfig", "value"}
	}
	for _, k := range wanted {
		if _, ok := secret.Data[k]; ok {
			return k, nil
		}
	}
	present := "it is empty"
	if keys := slices.Sorted(maps.Keys(secret.Data)); len(keys) > 0 {
		if len(keys) > maxListedKeys {
			keys = append(keys[:maxListedKeys], "...")
		}
		present = "its keys are " + strings.Join(keys, ", ")
	}
	return "", fmt.Errorf(`no key "%s"; %s`, strings.Join(wanted, `" or "`), present)
}

func (r Reach) clientConfig(data []byte) (*rest.Config, *url.URL, error) {
	config, err := load(data)
	if err != nil {
		return nil, nil, err
	}
	// The scheme of a server that has none depends on the rest of the configuration.
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, nil, errNotHTTPS
	}
	return config, server, r.checkServer(server)
}

func load(data []byte) (*rest.Config, error) {
	file, err := parse(data)
	if err != nil {
		return nil, err
	}
	// This comes before any use of clientcmd's validation, which opens files.
	if err := checkSelfContained(file); err != nil {
		return nil, err
	}
	name, err := chooseContext(file)
	if err != nil {
		return nil, err
	}
	if err := checkContext(file, file.Contexts[name]); err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, errors.New("its settings conflict; try it with kubectl to see which")
	}
	return config, nil
}

func parse(data []byte) (*clientcmdapi.Config, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty")
	}
	if bytes.Contains(data, []byte("DATA+OMITTED")) {
		return nil, errRedacted
	}
	file, err := clientcmd.Load(data)
	if err == nil {
		return file, nil
	}
	if decoded, err := base64.StdEncoding.DecodeString(string(bytes.TrimSpace(data))); err == nil {
		if inner, err := clientcmd.Load(decoded); err == nil && len(inner.Clusters) > 0 {
			return nil, errors.New("it is base64-encoded twice; give the plain file to stringData or --from-file")
		}
	}
	if errors.As(err, new(base64.CorruptInputError)) {
		return nil, errors.New("one of its certificate or key fields is not base64")
	}
	return nil, errors.New("it is not a kubeconfig in YAML or JSON")
}

var errNotHTTPS = errors.New("its server is not an https:// address")

var errRedacted = errors.New(`its credentials are redacted; save it with "kubectl config view --minify --flatten"`)

// checkSelfContained looks at every entry, used or not, so that the verdict
// does not rest on agreeing with clientcmd about which are used.
func checkSelfContained(file *clientcmdapi.Config) error {
	const flatten = `, which would read a file of the operator's; embed it with "kubectl config view --minify --flatten"`
	const useToken = "; use a token or a client certificate, and drop unused entries with \"kubectl config view --minify --flatten\""
	for _, name := range slices.Sorted(maps.Keys(file.AuthInfos)) {
		switch user := file.AuthInfos[name]; {
		case user.Exec != nil:
			return errors.New("a user has exec, which would run a program inside the operator" + useToken)
		case user.AuthProvider != nil:
			return errors.New("a user has auth-provider, which would run a plugin inside the operator" + useToken)
		case user.TokenFile != "":
			return errors.New("a user has the file path tokenFile, which would read a file of the operator's; use token")
		case user.ClientCertificate != "":
			return errors.New("a user has the file path client-certificate" + flatten)
		case user.ClientKey != "":
			return errors.New("a user has the file path client-key" + flatten)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Clusters)) {
		switch cluster := file.Clusters[name]; {
		case cluster.ProxyURL != "":
			return errors.New("a cluster has proxy-url, which would send the operator's requests through another host")
		case cluster.CertificateAuthority != "":
			return errors.New("a cluster has the file path certificate-authority" + flatten)
		}
	}
	return nil
}

func chooseContext(file *clientcmdapi.Config) (string, error) {
	switch {
	case len(file.Clusters) == 0:
		return "", errors.New("it has no cluster, and so no server")
	case len(file.Contexts) == 0:
		return "", errors.New("it has no context")
	case file.CurrentContext != "":
		if file.Contexts[file.CurrentContext] == nil {
			return "", errors.New("its current-context is not one of its contexts")
		}
		return file.CurrentContext, nil
	case len(file.Contexts) > 1:
		return "", fmt.Errorf("it has %d contexts and no current-context", len(file.Contexts))
	}
	return slices.Collect(maps.Keys(file.Contexts))[0], nil
}

func checkContext(file *clientcmdapi.Config, context *clientcmdapi.Context) error {
	cluster := file.Clusters[context.Cluster]
	if cluster == nil {
		return errors.New("its context names a cluster that it does not have")
	}
	if err := checkCluster(cluster); err != nil {
		return err
	}
	if context.AuthInfo == "" {
		return nil
	}
	user := file.AuthInfos[context.AuthInfo]
	if user == nil {
		return errors.New("its context names a user that it does not have")
	}
	return checkUser(user)
}

func checkCluster(cluster *clientcmdapi.Cluster) error {
	if cluster.Server == "" {
		return errors.New("its cluster has no server")
	}
	server, _, err := rest.DefaultServerUrlFor(&rest.Config{Host: cluster.Server})
	if err != nil || server.Hostname() == "" {
		return errNotHTTPS
	}
	if server.User != nil {
		return errors.New("its server's address holds credentials, which would show in error messages; move them to its user")
	}
	if len(cluster.CertificateAuthorityData) == 0 {
		return nil
	}
	if cluster.InsecureSkipTLSVerify {
		return errors.New("its cluster has both certificate-authority-data and insecure-skip-tls-verify")
	}
	if !x509.NewCertPool().AppendCertsFromPEM(cluster.CertificateAuthorityData) {
		return errors.New("its certificate-authority-data holds no PEM certificate")
	}
	return nil
}

func checkUser(user *clientcmdapi.AuthInfo) error {
	if user.Token == "REDACTED" {
		return errRedacted
	}
	if strings.ContainsAny(user.Token, "\r\n") {
		return errors.New("its token holds a line break")
	}
	if len(user.ClientCertificateData) > 0 || len(user.ClientKeyData) > 0 {
		if _, err := tls.X509KeyPair(user.ClientCertificateData, user.ClientKeyData); err != nil {
			return errors.New("its client-certificate-data and client-key-data are not a PEM certificate and its key")
		}
	}
	return nil
}
