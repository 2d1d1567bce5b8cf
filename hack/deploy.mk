# Targets that act on the hub of the current kubeconfig.

# Flags for `make run`.
ARGS ?=
# Flags for `holdfast uninstall`, in `make uninstall` and `make undeploy`.
UNINSTALL_ARGS ?=
KUBECTL ?= '$(ASSETS)/kubectl'
HOLDFAST ?= go run .
INSTALLER ?= $(DIST)/install.yaml

# A KUBECTL of your own, from 1.31 on, saves fetching one.
.PHONY: kubectl
kubectl:
	@$(if $(filter file,$(origin KUBECTL)),ASSETS_DIR='$(ASSETS)' hack/assets.sh kubernetes,true)

.PHONY: install
install: kubectl ## Apply the CRDs and RBAC to the hub of the current kubeconfig.
	$(KUBECTL) apply --server-side -k config/crd
	$(KUBECTL) apply --server-side -k config/rbac

.PHONY: run
run: build ## Run the operator against that hub.
	bin/holdfast operator $(ARGS)

.PHONY: build-installer
build-installer: kubectl ## Write config/default, with the image IMG, to dist/install.yaml.
	@mkdir -p '$(dir $(INSTALLER))'
	manifest=$$($(KUBECTL) kustomize config/default) && sed 's|image: holdfast:latest$$|image: $(IMG)|' <<<"$$manifest" >'$(INSTALLER)'

.PHONY: deploy
deploy: build-installer ## Run the operator in that hub, from the image IMG.
	$(KUBECTL) apply --server-side -f '$(INSTALLER)'
	$(KUBECTL) --namespace holdfast-system rollout status deployment/holdfast-operator --timeout=5m
	@# The operator makes the built-in workspaces through its own webhooks, and so only now.
	$(KUBECTL) --namespace holdfast-compute wait --for=create apiexports.workload.kcp.io/kubernetes --timeout=1m

.PHONY: undeploy
undeploy: kubectl ## Remove the operator, all that `uninstall` does, and the namespace.
	$(HOLDFAST) uninstall --check $(UNINSTALL_ARGS)
	$(KUBECTL) delete -k config/manager --ignore-not-found --cascade=foreground
	@$(MAKE) --no-print-directory uninstall
	$(KUBECTL) delete -k config/default --ignore-not-found

.PHONY: uninstall
uninstall: kubectl ## Remove finalizers, webhooks, RBAC, and the CRDs with their objects. Copies keep running.
	$(HOLDFAST) uninstall $(UNINSTALL_ARGS)
	@$(KUBECTL) get workspace root 2>/dev/null \
		--output='jsonpath=To adopt the copies later, give the operator --hub-id={.metadata.annotations.workload\.kcp\.io/hub-id}{"\n"}' || true
	$(KUBECTL) delete -k config/crd --ignore-not-found
	$(KUBECTL) delete --ignore-not-found $(addprefix -f ,$(filter-out %/namespace.yaml %/kustomization.yaml,$(wildcard config/rbac/*.yaml)))
