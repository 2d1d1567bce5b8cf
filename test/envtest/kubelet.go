package envtest

// kubeletFlags make an operator that runs as a child the hub's kubelet, at that address.
func (h *Hub) kubeletFlags(address string) []string {
	o := h.local.KubeletOptions(address)
	return []string{
		"--kubelet-bind-address=" + o.BindAddress,
		"--kubelet-client-ca-file=" + o.ClientCAFile,
		"--kubelet-tls-cert-file=" + o.CertFile,
		"--kubelet-tls-key-file=" + o.KeyFile,
	}
}
