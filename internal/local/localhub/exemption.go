package localhub

import (
	"fmt"

	"github.com/holdfast-dev/holdfast/internal/local/install"
)

// admissionConfig exempts the operator from Pod Security. The only Pods that it creates are mirrors, which run nothing.
const admissionConfig = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- name: PodSecurity
  configuration:
    apiVersion: pod-security.admission.config.k8s.io/v1
    kind: PodSecurityConfiguration
    exemptions:
      usernames: ["system:serviceaccount:` + install.Namespace + ":" + install.ServiceAccount + `"]
`

// exemptionArgs writes a hub's admission configuration, and returns the API server's flag for it.
func (c *Cluster) exemptionArgs() ([]string, error) {
	if c.config.Role != RoleHub {
		return nil, nil
	}
	path := c.path("admission.yaml")
	if err := WriteFile(path, []byte(admissionConfig)); err != nil {
		return nil, fmt.Errorf("configuring the admission of %s: %w", c.config.Name, err)
	}
	return []string{"--admission-control-config-file=" + path}, nil
}
