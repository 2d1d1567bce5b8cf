package enrol

import (
	"bufio"
	"bytes"

	corev1 "k8s.io/api/core/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// Tokens returns the agents' tokens in a manifest. It skips what it cannot parse, since the file
// may have been edited, or be no manifest at all.
func Tokens(manifest []byte) []string {
	var tokens []string
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(manifest))); ; {
		document, err := documents.Read()
		if err != nil {
			return tokens
		}
		var secret corev1.Secret
		if yaml.Unmarshal(document, &secret) != nil || secret.Kind != "Secret" {
			continue
		}
		for _, token := range []string{secret.StringData[TokenKey], string(secret.Data[TokenKey])} {
			if _, err := ParseToken(token); err == nil {
				tokens = append(tokens, TrimToken(token))
			}
		}
	}
}
