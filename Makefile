SHELL := bash
.DEFAULT_GOAL := help

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
# Flags for the behaviour suite. Each of its processes runs four clusters. A label filter replaces those below.
GINKGOFLAGS ?= --procs=2
RACE := --race
LABELS :=
# The specs in which the operator runs inside the test, and its goroutines share the most.
RACE_LABELS := (agent,connection,kubelet,mirror,sync) && !load
TRANSPORT_LABELS := sync,namespace,drift,status,job,connection,deletion,heartbeat,failover,withdrawal,waiting,restore
# Ginkgo's flags for the end-to-end suite.
E2EFLAGS ?=
# For `make chaos`: full or short, a seed (0 picks one), and flags that override both.
SIZE ?= full
SEED ?= 0
CHAOSFLAGS ?=
CHAOS_full := -objects=600 -faults=210 -rounds=6
CHAOS_short := -objects=200 -faults=50 -rounds=2
# Flags for `make bench`; `go run ./test/bench -h` lists them.
BENCHFLAGS ?=

# Releases are static. All else is built alike, to share their build cache, unless the race detector needs C.
export CGO_ENABLED := 0

ASSETS := $(CURDIR)/bin/assets
LDFLAGS = -X github.com/holdfast-dev/holdfast/internal/cli.version=$(VERSION)
CHART := charts/holdfast
CONTROLLER_GEN := bin/tools/controller-gen
GINKGO := bin/tools/ginkgo
GOLANGCI_LINT := bin/tools/golangci-lint

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/holdfast, and link it as the plugin bin/kubectl-holdfast.
	go build -ldflags '$(LDFLAGS)' -o bin/holdfast .
	@ln -sf holdfast bin/kubectl-holdfast

.PHONY: assets
assets: ## Put etcd, Kubernetes and kwok in bin/assets.
	@ASSETS_DIR='$(ASSETS)' hack/assets.sh

.PHONY: demo
demo: build assets ## Run a hub with two simulated targets and a sample application.
	@hack/demo.sh

.PHONY: generate
generate: $(CONTROLLER_GEN) ## Generate the API's deep-copy methods.
	$(CONTROLLER_GEN) object paths=./api/...

.PHONY: manifests
manifests: $(CONTROLLER_GEN) ## Generate the CRDs, the operator's RBAC and the webhook configurations, for the chart too.
	$(CONTROLLER_GEN) crd rbac:roleName=holdfast-operator webhook paths=./... output:crd:artifacts:config=config/crd/bases
	@# A packaged chart cannot reach out of its folder, and Helm makes the namespace.
	rm -rf $(CHART)/generated && mkdir -p $(CHART)/generated
	cp -R config/crd/bases $(CHART)/generated/crd
	cp -R config/rbac $(CHART)/generated/rbac && rm $(CHART)/generated/rbac/{kustomization,namespace}.yaml

.PHONY: verify
verify: $(CONTROLLER_GEN) ## Fail on stale generated files or an untidy go.mod.
	hack/verify.sh

.PHONY: lint
lint: $(GOLANGCI_LINT) ## Run golangci-lint, over the tests too.
	$(GOLANGCI_LINT) run ./...
	cd hack/image && ../../$(GOLANGCI_LINT) run ./...

.PHONY: vet
vet: ## Run go vet.
	go vet -tags e2e ./...
	go vet -C hack/image ./...

# The behaviour suite runs by itself, since its servers would starve the other
# packages'. It often waits, so it gains from several processes even on two cores.
# The race detector makes it much slower, so only part of it has that here.
# Vetting would read every dependency again, and is left to `make vet`.
.PHONY: test
test: assets ## Run all tests.
	@ASSETS_DIR='$(ASSETS)' hack/assets.sh helm
	CGO_ENABLED=1 KUBEBUILDER_ASSETS='$(ASSETS)' go test -race -vet=off -timeout 20m $$(go list ./... | grep -v /test/envtest)
	go test -C hack/image ./...
ifeq ($(findstring label-filter,$(GINKGOFLAGS)),)
	@$(MAKE) --no-print-directory test-envtest LABELS='$(RACE_LABELS)'
	@$(MAKE) --no-print-directory test-envtest LABELS='!($(RACE_LABELS))' RACE=
else
	@$(MAKE) --no-print-directory test-envtest
endif

.PHONY: test-envtest
test-envtest: assets $(GINKGO) ## Run the behaviour suite alone, with the race detector; GINKGOFLAGS chooses specs.
	@ASSETS_DIR='$(ASSETS)' hack/assets.sh skew
	$(if $(RACE),CGO_ENABLED=1) KUBEBUILDER_ASSETS='$(ASSETS)' $(GINKGO) $(RACE) --vet=off --timeout=70m $(if $(LABELS),--label-filter='$(LABELS)') $(GINKGOFLAGS) ./test/envtest

.PHONY: test-transports
test-transports: ## Run the sync and partition specs over each transport.
	for transport in direct agent; do \
		HOLDFAST_TRANSPORT=$$transport $(MAKE) test-envtest LABELS='$(TRANSPORT_LABELS)' || exit; \
	done

.PHONY: test-e2e
test-e2e: assets $(GINKGO) ## Run the suite with real containers, on the rig or on your own clusters.
	ASSETS_DIR='$(ASSETS)' hack/e2e.sh $(E2EFLAGS)

.PHONY: chaos
chaos: build assets ## Run seeded faults against real servers; SIZE=short for a quick one.
	$(if $(CHAOS_$(SIZE)),,$(error SIZE must be full or short))
	KUBEBUILDER_ASSETS='$(ASSETS)' go run ./test/chaos -binary=bin/holdfast -seed=$(SEED) $(CHAOS_$(SIZE)) $(CHAOSFLAGS)

.PHONY: bench
bench: build assets ## Measure speed, requests and memory against direct writes.
	KUBEBUILDER_ASSETS='$(ASSETS)' go run ./test/bench -binary=bin/holdfast $(BENCHFLAGS)

.PHONY: bench-tunnel
bench-tunnel: assets ## Compare the tunnel with a direct connection, and weigh an idle agent.
	KUBEBUILDER_ASSETS='$(ASSETS)' go test ./test/bench/tunnel -run '^$$' -bench Tunnel -benchtime 20x

include hack/release.mk hack/deploy.mk hack/docs.mk

bin/tools/%: hack/tools/%/go.mod
	go build -C hack/tools/$* -o '$(CURDIR)/$@' tool
	@touch $@
