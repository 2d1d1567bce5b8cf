package localhub

// ClaimServingAddress is ClaimAddress on the interfaces that the API server listens on.
func (c *Cluster) ClaimServingAddress(purpose string) (string, error) {
	port, err := c.ports.claim(purpose, c.config.bindAddress())
	return address(c.config.bindAddress(), port), err
}
