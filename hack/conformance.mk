CONFORMANCE_MODULE := hack/tools/conformance
CONFORMANCE_TOOLS := bin/conformance/tools
# This compiles much of Kubernetes, which is quicker without optimisation. The standard library keeps it, for TLS.
CONFORMANCE_BUILD := -trimpath -gcflags='all=-N -l -dwarf=false' -gcflags=std=-dwarf=false -ldflags='-s -w'

# hack/conformance.sh describes its variables, which make passes on from its command line.
.PHONY: conformance
conformance: build $(CONFORMANCE_TOOLS)/conformance.test ## Compare Kubernetes' conformance specs on the rig's node and through hubs.
	ASSETS_DIR='$(ASSETS)' hack/conformance.sh

# Ginkgo's command is built here too, since it must have the version of the specs' library.
$(CONFORMANCE_TOOLS)/conformance.test: $(wildcard $(CONFORMANCE_MODULE)/*)
	@hack/realnode.sh check
	go build -C $(CONFORMANCE_MODULE) $(CONFORMANCE_BUILD) -o '$(CURDIR)/$(@D)/' tool
	go test -C $(CONFORMANCE_MODULE) $(CONFORMANCE_BUILD) -vet=off -c -o '$(CURDIR)/$@' .
	@touch $@
