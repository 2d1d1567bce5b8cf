#!/usr/bin/env bash
# Provides the programs that `holdfast start` and the tests run. It needs no root.
#
#   hack/assets.sh [kubernetes] [etcd] [kwok]      (default: these three)
#   hack/assets.sh skew                            the oldest supported target, for tests, in skew/
#   hack/assets.sh helm                            Helm, for the chart's tests
#   hack/assets.sh node                            kubelet and kube-proxy, for hack/realnode.sh
#
#   ASSETS_DIR              where they go (default: bin/assets)
#   KUBERNETES_SOURCE       conda or release (default: conda, if there is one)
#   KUBERNETES_RELEASE_URL  a mirror of the official release
set -euo pipefail

# etcd and kwok are pinned by their modules under hack/tools.
kubernetes_version=1.34.3
kubernetes_programs=(kube-apiserver kube-controller-manager kube-scheduler kubectl)
conda_packages=(kubernetes-server kubernetes-client)
readonly skew_version=1.30.3 helm_version=4.2.0

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mkdir -p "${ASSETS_DIR:=$root/bin/assets}"
assets=$(cd "$ASSETS_DIR" && pwd)

# Programs are staged beside their destination, so that only whole ones arrive.
stage=$(mktemp -d "$assets/.stage.XXXXXX")
trap 'rm -rf "$stage"' EXIT

say() { echo "assets: $*" >&2; }
die() { say "$@"; exit 1; }

# first_of prints the first of the commands that is installed.
first_of() {
  local name
  for name in "$@"; do
    if command -v "$name" >/dev/null; then
      echo "$name"
      return
    fi
  done
  return 1
}

# provide GROUP PIN PROGRAM... runs stage_GROUP, unless the programs are there at that pin.
provide() {
  local group=$1 pin=$2 stamp=$assets/.$1.pin program current=true
  shift 2
  [[ -f $stamp && $(<"$stamp") == "$pin" ]] || current=false
  for program in "$@"; do
    [[ -x $assets/$program ]] || current=false
  done
  if $current; then return; fi

  "stage_$group"
  for program in "$@"; do
    chmod 755 "$stage/$program"
    mv -f "$stage/$program" "$assets/$program"
  done
  echo "$pin" >"$stamp"
}

module_pin() { cksum <"$root/hack/tools/$1/go.mod"; }

# build MODULE PROGRAM PACKAGE
build() {
  command -v go >/dev/null || die "$2 is built with Go: install it from https://go.dev/dl"
  say "building $2, which can take a few minutes"
  go build -C "$root/hack/tools/$1" -o "$stage/$2" "$3"
}

stage_etcd() {
  build etcd etcd go.etcd.io/etcd/server/v3
  build etcd etcdutl go.etcd.io/etcd/etcdutl/v3
}

stage_kwok() { build kwok kwok sigs.k8s.io/kwok/cmd/kwok; }

stage_kubernetes() {
  local conda
  conda=$(first_of micromamba mamba conda) || true
  case ${KUBERNETES_SOURCE:-} in
    "") if [[ -n $conda ]]; then from_conda "$conda"; else from_release; fi ;;
    conda) from_conda "$conda" ;;
    release) from_release ;;
    *) die "KUBERNETES_SOURCE is '$KUBERNETES_SOURCE': it must be conda or release" ;;
  esac
}

stage_node() (
  kubernetes_programs=(kubelet kube-proxy) conda_packages=(kubernetes-node)
  stage_kubernetes
)

stage_helm() {
  local conda
  if conda=$(first_of micromamba mamba conda); then
    conda_create "$conda" "kubernetes-helm=$helm_version" || die "$conda could not install Helm $helm_version"
    cp "$stage/conda/bin/helm" "$stage"
  else
    say "building Helm, which can take a few minutes"
    GOBIN=$stage go install "helm.sh/helm/v4/cmd/helm@v$helm_version"
  fi
}

# conda_create CONDA PACKAGE... fills $stage/conda.
conda_create() {
  rm -rf "$stage/conda"
  say "fetching ${*:2} from conda-forge with $1"
  "$1" create --yes --quiet --prefix "$stage/conda" --override-channels --channel conda-forge "${@:2}" >&2
}

from_conda() {
  local conda=$1 program
  [[ -n $conda ]] || die "install micromamba, mamba or conda, or set KUBERNETES_SOURCE=release"
  conda_create "$conda" "${conda_packages[@]/%/=$kubernetes_version}" ||
    die "$conda could not install Kubernetes $kubernetes_version: on Linux, KUBERNETES_SOURCE=release takes the official release"
  for program in "${kubernetes_programs[@]}"; do
    cp "$stage/conda/bin/$program" "$stage/$program"
  done
}

from_release() {
  local arch fetcher hasher base program want got
  [[ $(uname -s) == Linux ]] ||
    die "Kubernetes releases its servers only for Linux: install micromamba, mamba or conda to get them from conda-forge"
  case $(uname -m) in
    x86_64) arch=amd64 ;;
    aarch64 | arm64) arch=arm64 ;;
    ppc64le | s390x) arch=$(uname -m) ;;
    *) die "Kubernetes has no release for $(uname -m)" ;;
  esac
  fetcher=$(first_of curl wget) || die "install curl or wget to download Kubernetes"
  hasher=$(first_of sha256sum shasum) || die "install sha256sum or shasum to verify Kubernetes"

  base=${KUBERNETES_RELEASE_URL:-https://dl.k8s.io/release}/v$kubernetes_version/bin/linux/$arch
  for program in "${kubernetes_programs[@]}"; do
    say "downloading $base/$program"
    download "$fetcher" "$base/$program.sha256" "$stage/$program.sha256"
    download "$fetcher" "$base/$program" "$stage/$program"
    want=$(<"$stage/$program.sha256")
    got=$(sha256 "$hasher" <"$stage/$program")
    [[ ${got%% *} == "${want%% *}" ]] ||
      die "$program has the checksum ${got%% *}, not the published ${want%% *}: nothing was installed"
  done
}

# download FETCHER URL FILE
download() {
  case $1 in
    curl) curl --fail --silent --show-error --location --retry 3 --output "$3" "$2" ;;
    wget) wget --quiet --output-document "$3" "$2" ;;
  esac || die "could not download $2: set KUBERNETES_RELEASE_URL to a mirror, or install micromamba"
}

sha256() {
  case $1 in
    sha256sum) sha256sum ;;
    shasum) shasum -a 256 ;;
  esac
}

# provide_skew makes a folder with all that a cluster of the oldest supported version needs.
provide_skew() (
  assets=$assets/skew kubernetes_version=$skew_version kubernetes_programs=(kube-apiserver kube-controller-manager kube-scheduler)
  mkdir -p "$assets"
  provide kubernetes "$kubernetes_version" "${kubernetes_programs[@]}"
  ln -sf ../etcd ../kubectl ../kwok "$assets"
)

(($#)) || set -- kubernetes etcd kwok
for group in "$@"; do
  case $group in
    kubernetes) provide kubernetes "$kubernetes_version" "${kubernetes_programs[@]}" ;;
    etcd) provide etcd "$(module_pin etcd)" etcd etcdutl ;;
    kwok) provide kwok "$(module_pin kwok)" kwok ;;
    helm) provide helm "$helm_version" helm ;;
    skew) provide_skew ;;
    node) provide node "$kubernetes_version" kubelet kube-proxy ;;
    *) die "unknown group '$group': choose from kubernetes, etcd, kwok, helm, skew and node" ;;
  esac
done
