# Targets that make images and archives.

IMG ?= holdfast:$(VERSION)
HUB_IMG ?= holdfast-hub:$(VERSION)
IMAGE_DIR ?= bin
# The images' architecture. The hub's must be this machine's.
ARCH ?= $(shell go env GOARCH)
CONTAINER_TOOL ?= docker
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# static OS/ARCH builds bin/OS/ARCH/holdfast.
static = CGO_ENABLED=0 GOOS=$(patsubst %/,%,$(dir $1)) GOARCH=$(notdir $1) go build -trimpath -ldflags '-s -w $(LDFLAGS)' -o bin/$1/holdfast .
IMAGE := go run -C hack/image . -version '$(VERSION)'
IMAGE_PROGRAM = '$(CURDIR)/bin/linux/$(ARCH)/holdfast'
HUB_PROGRAMS = '$(ASSETS)'/{etcd,kube-apiserver,kube-controller-manager} $(IMAGE_PROGRAM)

.PHONY: image-program hub-programs
image-program:
	$(call static,linux/$(ARCH))
hub-programs: image-program
	@ASSETS_DIR='$(ASSETS)' hack/assets.sh kubernetes etcd

.PHONY: image
image: image-operator image-hub ## Write both images as archives, with no daemon.

.PHONY: image-operator
image-operator: image-program ## Write the operator's and agent's image, IMG, to bin/holdfast.tar.
	$(IMAGE) -tag '$(IMG)' -archive '$(abspath $(IMAGE_DIR))/holdfast.tar' $(IMAGE_FLAGS) $(IMAGE_PROGRAM)

.PHONY: image-hub
image-hub: hub-programs ## Write the control plane's image, HUB_IMG, to bin/holdfast-hub.tar.
	$(IMAGE) -tag '$(HUB_IMG)' -archive '$(abspath $(IMAGE_DIR))/holdfast-hub.tar' $(IMAGE_FLAGS) $(HUB_PROGRAMS)

# With no HUB_IMG of the user's there is nowhere to push that one.
.PHONY: image-push
image-push: IMAGE_FLAGS := -push
image-push: image-operator $(if $(filter file,$(origin HUB_IMG)),,image-hub) ## Build and push IMG, and HUB_IMG if you give it.

# The Dockerfile takes its files from these.
.PHONY: root-operator root-hub
root-operator: image-program
	$(IMAGE) -dir '$(CURDIR)/bin/root' $(IMAGE_PROGRAM)
root-hub: hub-programs
	$(IMAGE) -dir '$(CURDIR)/bin/root' $(HUB_PROGRAMS)

.PHONY: docker-build docker-push
docker-build: ## Build IMG from the Dockerfile.
	$(CONTAINER_TOOL) build --build-arg 'VERSION=$(VERSION)' --tag '$(IMG)' .
docker-push: ## Push what docker-build made.
	$(CONTAINER_TOOL) push '$(IMG)'

.PHONY: archives
archives: build ## Write only the archives of the program.
	set -e; $(foreach platform,$(PLATFORMS),$(call static,$(platform));)
	DIST='$(DIST)' VERSION='$(VERSION)' hack/dist.sh archives $(PLATFORMS)

.PHONY: dist
dist: archives assets build-installer ## Write archives for Linux and macOS, the installer and the chart to dist/, with checksums.
	@ASSETS_DIR='$(ASSETS)' hack/assets.sh helm
	DIST='$(DIST)' VERSION='$(VERSION)' ASSETS_DIR='$(ASSETS)' hack/dist.sh rest
