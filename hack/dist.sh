#!/usr/bin/env bash
# Packs a release for `make dist`, which has built what goes in it.
#
#   hack/dist.sh archives OS/ARCH...   an archive of bin/OS/ARCH/holdfast for each
#   hack/dist.sh rest                  this machine's assets, the chart, and the checksums
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

mkdir -p "${DIST:?}"
dist=$(cd "$DIST" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# pack ARCHIVE FOLDER. The variable keeps macOS from adding files of its own.
pack() { COPYFILE_DISABLE=1 tar -C "$stage" -czf "$dist/$1.tar.gz" "$2"; }

archive() {
  local name=holdfast_${VERSION}_${1/\//_} shell
  local dir=$stage/$name
  mkdir -p "$dir/completion"
  cp "bin/$1/holdfast" LICENSE "$dir"
  ln -s holdfast "$dir/kubectl-holdfast"
  # kubectl looks for this name on PATH to complete a plugin's arguments.
  printf '#!/bin/sh\nexec kubectl-holdfast __complete "$@"\n' >"$dir/kubectl_complete-holdfast"
  chmod 755 "$dir/kubectl_complete-holdfast"
  for shell in bash zsh fish; do
    bin/holdfast completion $shell >"$dir/completion/holdfast.$shell"
  done
  pack "$name" "$name"
}

# pack_assets unpacks into the folder of this machine's archive, where `holdfast start` looks.
pack_assets() {
  local platform
  platform=$(go env GOHOSTOS)_$(go env GOHOSTARCH)
  local name=holdfast_${VERSION}_$platform
  mkdir -p "$stage/$name/assets"
  cp "${ASSETS_DIR:?}"/{etcd,etcdutl,kube-apiserver,kube-controller-manager,kube-scheduler,kubectl,kwok} "$stage/$name/assets"
  pack "holdfast-assets_${VERSION}_$platform" "$name"
}

rest() {
  # A chart's version must be semantic, which a commit's is not.
  local version=0.0.0-g$VERSION hasher=(shasum -a 256)
  if [[ $VERSION =~ ^v?([0-9]+\.[0-9]+\.[0-9]+.*)$ ]]; then version=${BASH_REMATCH[1]}; fi
  if command -v sha256sum >/dev/null; then hasher=(sha256sum); fi
  pack_assets
  "$ASSETS_DIR/helm" package charts/holdfast --version "$version" --app-version "$VERSION" --destination "$dist"
  cd "$dist"
  "${hasher[@]}" holdfast*_"$VERSION"_*.tar.gz "holdfast-$version.tgz" install.yaml >checksums.txt
}

case ${1:-} in
  archives) for platform in "${@:2}"; do archive "$platform"; done ;;
  rest) rest ;;
  *) sed -n '2,/^set /s/^# \{0,1\}//p' "$0" >&2; exit 2 ;;
esac
