package localhub

import "fmt"

// Attach is Open for a cluster that another process runs from config.Dir. The
// result gives credentials and links, and must not be started.
func Attach(config Config) (*Cluster, error) {
	ports, err := readPorts(config.Dir)
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config, ports: ports, apiPort: ports.ports["apiserver"]}
	if c.apiPort == 0 {
		return nil, fmt.Errorf("%s is not the folder of a cluster", config.Dir)
	}
	if err := c.loadCredentials(); err != nil {
		return nil, err
	}
	return c, nil
}
