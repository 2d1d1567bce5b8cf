CRD_REF_DOCS := bin/tools/crd-ref-docs
REFERENCE := docs/reference

.PHONY: docs
docs: $(CRD_REF_DOCS) ## Generate the references in docs/reference.
	$(CRD_REF_DOCS) --log-level=error --source-path=api --config=hack/apiref/config.yaml \
		--renderer=markdown --templates-dir=hack/apiref --output-path='$(REFERENCE)/api.md'
	@# A flag's help names the version, which must not get into the page.
	go run -ldflags '-X github.com/holdfast-dev/holdfast/internal/cli.version=VERSION' ./hack/commandref >'$(REFERENCE)/commands.md'
	go run ./hack/metricsdoc >'$(REFERENCE)/metrics.md'
