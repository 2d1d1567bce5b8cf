# The same images as `make image` gives:
#
#   docker build --tag holdfast .
#   docker build --tag holdfast-hub --target hub .
ARG GO_IMAGE=docker.io/library/golang:1.26
ARG VERSION=devel

# The operator is cross-compiled.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build-operator
ARG VERSION
ARG TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make root-operator VERSION=$VERSION ${TARGETARCH:+ARCH=$TARGETARCH}

# The hub's programs are fetched for the machine that builds, so this stage runs as the target's.
FROM $GO_IMAGE AS build-hub
ARG VERSION
ARG KUBERNETES_RELEASE_URL
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make root-hub VERSION=$VERSION

FROM scratch AS settings
ARG VERSION
LABEL org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.source=https://github.com/holdfast-dev/holdfast \
      org.opencontainers.image.licenses=Apache-2.0
ENV PATH=/usr/local/bin
ENTRYPOINT ["holdfast"]

FROM settings AS hub
COPY --from=build-hub /src/bin/root/ /
WORKDIR /data
USER 65532:65532

FROM settings AS operator
COPY --from=build-operator /src/bin/root/ /
WORKDIR /data
USER 65532:65532
