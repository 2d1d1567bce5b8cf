package kubeconfig_test

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"
)

// Every value holds "hush", which no error may repeat.
const plain = `apiVersion: v1
kind: Config
current-context: hush-context
contexts:
- name: hush-context
  context: {cluster: hush-cluster, user: hush-user}
clusters:
- name: hush-cluster
  cluster:
    server: https://127.0.0.1:6443/hush
users:
- name: hush-user
  user:
    token: hush-token
`

func edit(old, replacement string) string { return strings.Replace(plain, old, replacement, 1) }
func withUser(line string) string         { return plain + "    " + line + "\n" }
func withCluster(line string) string      { return edit("    server:", "    "+line+"\n    server:") }
func encode(s string) string              { return base64.StdEncoding.EncodeToString([]byte(s)) }

func secret(data map[string]string) *corev1.Secret {
	s := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "east"}, Data: map[string][]byte{}}
	for key, value := range data {
		s.Data[key] = []byte(value)
	}
	return s
}

func TestAccepted(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(plain))
	if err != nil {
		t.Fatal(err)
	}
	asUTF16, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+plain)))
	if err != nil {
		t.Fatal(err)
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string]string{
		"plain":              plain,
		"CRLF":               strings.ReplaceAll(plain, "\n", "\r\n"),
		"BOM":                "\ufeff" + plain,
		"UTF-16":             string(asUTF16),
		"JSON":               string(asJSON),
		"JSON with a BOM":    "\ufeff" + string(asJSON),
		"document marker":    "---\n" + plain,
		"no current-context": edit("current-context: hush-context\n", ""),
		"no kind":            edit("apiVersion: v1\nkind: Config\n", ""),
		"CA":                 withCluster("certificate-authority-data: " + encode(string(certificate))),
		"client certificate": withUser("client-certificate-data: " + encode(string(certificate)) + "\n    client-key-data: " + encode(string(key))),
	} {
		t.Run(name, func(t *testing.T) {
			config, err := kubeconfig.FromSecret(secret(map[string]string{"kubeconfig": data}), "", kubeconfig.Reach{Loopback: true})
			if err != nil {
				t.Fatal(err)
			}
			if config.Host != "https://127.0.0.1:6443/hush" || config.BearerToken != "hush-token" {
				t.Errorf("got host %q and token %q", config.Host, config.BearerToken)
			}
		})
	}
}

func TestRefused(t *testing.T) {
	for name, tc := range map[string]struct{ data, want string }{
		"exec":               {withUser("exec: {command: hush}"), "has exec"},
		"exec, unused":       {plain + "- name: hush-other\n  user: {exec: {command: hush}}\n", "has exec"},
		"auth-provider":      {withUser("auth-provider: {name: hush}"), "has auth-provider"},
		"token file":         {withUser("tokenFile: hush"), "file path tokenFile"},
		"certificate file":   {withUser("client-certificate: hush"), "file path client-certificate"},
		"key file":           {withUser("client-key: hush"), "file path client-key"},
		"CA file":            {withCluster("certificate-authority: hush"), "file path certificate-authority"},
		"proxy":              {withCluster("proxy-url: http://127.0.0.1/hush"), "has proxy-url"},
		"empty":              {" \n", "it is empty"},
		"encoded twice":      {encode(plain) + "\n", "base64-encoded twice"},
		"a bare token":       {"hush", "not a kubeconfig"},
		"broken YAML":        {plain + "\thush: [", "not a kubeconfig"},
		"another kind":       {"apiVersion: v1\nkind: hush\n", "not a kubeconfig"},
		"no cluster":         {"kind: Config\n", "no server"},
		"no server":          {edit("https://127.0.0.1:6443/hush", `""`), "has no server"},
		"another scheme":     {edit("https://", "hush://"), "not an https:// address"},
		"password in URL":    {edit("https://", "https://hush:hush@"), "holds credentials"},
		"no context":         {"clusters: [{name: hush, cluster: {server: hush}}]", "no context"},
		"unknown context":    {edit("current-context: hush-context", "current-context: hush"), "current-context is not one"},
		"two contexts":       {edit("current-context: hush-context\ncontexts:", "contexts:\n- {name: hush, context: {}}"), "2 contexts and no current-context"},
		"unknown cluster":    {edit("{cluster: hush-cluster", "{cluster: hush"), "names a cluster"},
		"unknown user":       {edit("user: hush-user}", "user: hush}"), "names a user"},
		"redacted CA":        {withCluster("certificate-authority-data: DATA+OMITTED"), "redacted"},
		"redacted token":     {edit("hush-token", "REDACTED"), "redacted"},
		"token with newline": {edit("hush-token", `"hush\n"`), "line break"},
		"CA is not base64":   {withCluster("certificate-authority-data: hush!"), "not base64"},
		"CA is not PEM":      {withCluster("certificate-authority-data: " + encode("hush")), "no PEM certificate"},
		"CA and insecure":    {withCluster("insecure-skip-tls-verify: true\n    certificate-authority-data: " + encode("hush")), "both"},
		"key alone":          {withUser("client-key-data: " + encode("hush")), "not a PEM certificate and its key"},
		"token and password": {withUser("username: hush\n    password: hush"), "conflict"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := kubeconfig.FromSecret(secret(map[string]string{"value": tc.data}), "", kubeconfig.Reach{Loopback: true})
			if err == nil || !strings.Contains(err.Error(), tc.want) || !strings.Contains(err.Error(), `key "value" of Secret "east"`) {
				t.Fatalf("got %v, want %q with the key and the Secret", err, tc.want)
			}
			if strings.Contains(err.Error(), "hush") {
				t.Errorf("the error quotes the Secret: %v", err)
			}
		})
	}
}

func TestKeys(t *testing.T) {
	for name, tc := range map[string]struct {
		data      map[string]string
		key, want string
	}{
		"kubeconfig before value": {data: map[string]string{"kubeconfig": plain, "value": "x"}},
		"a named key":             {data: map[string]string{"kubeconfig": "x", "admin": plain}, key: "admin"},
		"no default key":          {data: map[string]string{"config": plain, "b": ""}, want: `no key "kubeconfig" or "value"; its keys are b, config`},
		"no named key":            {data: map[string]string{"kubeconfig": plain}, key: "admin", want: `no key "admin"; its keys are kubeconfig`},
		"no keys":                 {want: "it is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := kubeconfig.FromSecret(secret(tc.data), tc.key, kubeconfig.Reach{Loopback: true})
			if tc.want == "" && err != nil {
				t.Fatal(err)
			}
			if tc.want != "" && (err == nil || !strings.Contains(err.Error(), tc.want)) {
				t.Fatalf("got %v, want %q", err, tc.want)
			}
		})
	}
}
