OPERATORS_TOOLS := bin/operators/tools
OPERATORS := tekton kruise metrics-server

# hack/operators.sh describes its variables, which make passes on from its command line.
.PHONY: test-operators
test-operators: build $(GINKGO) $(OPERATORS:%=$(OPERATORS_TOOLS)/%/.built) ## Run Tekton, OpenKruise and metrics-server through hubs on the rig.
	ASSETS_DIR='$(ASSETS)' hack/operators.sh

# Each project has a folder, with every program that its module names as a tool.
$(OPERATORS_TOOLS)/%/.built: hack/tools/%/go.mod
	@hack/realnode.sh check
	go build -C hack/tools/$* $(CONFORMANCE_BUILD) -o '$(CURDIR)/$(@D)/' tool
	@touch $@
